#pragma once

#include "worker/shade/mip_maps.h"
#include "worker/shade/surface_uv.h"

// Evaluates materials' image maps at hit points.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The factors that maps give to the terms of a material. MapRole says what each does.
struct MapFactors {
  // Under AlphaMode::kMask this is 0 or 1.
  Float alpha;
  Float occlusion;
  Float roughness;
  Float metallic;
  Float3 specular;
  Float shininess;
  Float3 emission;
  Float transmission;

  HWY_INLINE MapFactors() {
    alpha = occlusion = roughness = metallic = shininess = transmission = 1.0F;
    specular = emission = all3(1.0F);
  }
};

// Returns the unit tangent that is nearest to `direction`, or zero if `direction` is along
// `normal`.
HWY_INLINE Float3 unit_tangent(const Float3& direction, const Float3& normal) {
  const Float3 tangent = direction - normal * dot(direction, normal);
  return select(dot(tangent, tangent) > 1e-30F, unit(tangent), all3(0.0F));
}

// What image maps need to know of a group's hit points, in the space of their shapes.
struct MappedSurface {
  SurfaceUv uv;
  MeshTriangleShape::Extras extras;
  // These are the diameters of the ellipse that each ray's cone covers. Zeros ask for no filtering.
  std::array<Float3, 2> footprint;
};

// Evaluates the maps of one material, in the lanes that have it.
class MaterialMaps {
 public:
  HWY_INLINE MaterialMaps(const BuiltScene& built, const ExtendedMaterial& material,
                          const MappedSurface& surface, Mask lanes)
      : lanes_(lanes), built_(built), material_(material), surface_(surface) {}

  // Sets the factors that a shadow ray needs.
  void evaluate_for_shadows(MapFactors& factors) {
    evaluate_alpha(factors.alpha);
    evaluate(kTransmissionMap, factors.transmission);
  }

  // Sets all factors, and applies the maps of colour, normals and bumps to `shapes`.
  void apply(HitShapes& shapes, MapFactors& factors) {
    if (material_.has(kColourMap)) {
      Float3& colour = shapes.appearance.xyz;
      colour = select(lanes_, colour * colour_of(kColourMap), colour);
    }
    // A mask has done its work when the hit is found.
    if (material_.alpha_mode == AlphaMode::kBlend) evaluate_alpha(factors.alpha);
    evaluate(kOcclusionMap, factors.occlusion);
    evaluate(kRoughnessMap, factors.roughness);
    evaluate(kMetallicMap, factors.metallic);
    evaluate(kSpecularMap, factors.specular);
    evaluate(kShininessMap, factors.shininess);
    evaluate(kEmissionMap, factors.emission);
    evaluate(kTransmissionMap, factors.transmission);
    Float3& normal = shapes.shading_normal;
    if (material_.has(kNormalMap)) normal = select(lanes_, mapped_normal(normal), normal);
    if (material_.has(kBumpMap)) normal = select(lanes_, bumped_normal(normal), normal);
  }

 private:
  const ImageMap& map_of(MapRole role) const { return built_.image_maps[material_.maps[role]]; }

  // Returns the coordinates in the image, with their gradients.
  HWY_INLINE SurfaceUv uv_in(const ImageLookup& lookup) const {
    const SurfaceUv uv = lookup.uv_set == 0 ? surface_.uv : second_uv(surface_.extras);
    const auto row = [&](int axis) MPITRACE_INLINE_LAMBDA {
      const auto [of_u, of_v, offset] = lookup.transform[axis];
      const float scale = material_.uv_scale[axis];
      return Vec4fLanes{(uv.u_gradient * of_u + uv.v_gradient * of_v) * scale,
                        (uv.at.x * of_u + uv.at.y * of_v + offset) * scale};
    };
    const Vec4fLanes u = row(0);
    const Vec4fLanes v = row(1);
    return {{u.w, v.w}, u.xyz, v.xyz};
  }

  HWY_INLINE MipFilter filter_for(const ImageLookup& lookup, const SurfaceUv& uv) const {
    const auto in_image = [&](const Float3& step) MPITRACE_INLINE_LAMBDA {
      return Float2{dot(uv.u_gradient, step), dot(uv.v_gradient, step)};
    };
    const auto& [first, second] = surface_.footprint;
    return {built_, lookup, {uv.at, {in_image(first), in_image(second)}}, lanes_};
  }

  HWY_NOINLINE const Vec4fLanes& texel_of(const ImageLookup& lookup) {
    if (last_lookup_ == nullptr || *last_lookup_ != lookup)
      last_texel_ = filter_for(lookup, uv_in(lookup)).mean();
    last_lookup_ = &lookup;
    return last_texel_;
  }

  HWY_INLINE Float3 colour_of(MapRole role) {
    const ImageMap& map = map_of(role);
    return max(all3(map.base) + texel_of(map.lookup).xyz * map.gain, all3(0.0F));
  }

  HWY_NOINLINE Float number_of(MapRole role) {
    const ImageMap& map = map_of(role);
    const auto& [colour, alpha] = texel_of(map.lookup);
    const std::array channels = {colour.x, colour.y, colour.z, alpha,
                                 (colour.x + colour.y + colour.z) / 3.0F};
    return min(max(map.base + channels[static_cast<std::size_t>(map.channel)] * map.gain, 0.0F),
               1.0F);
  }

  HWY_INLINE void evaluate(MapRole role, Float& factor) {
    if (material_.has(role)) factor = select(lanes_, number_of(role), factor);
  }

  HWY_INLINE void evaluate(MapRole role, Float3& factor) {
    if (material_.has(role)) factor = select(lanes_, colour_of(role), factor);
  }

  HWY_INLINE void evaluate_alpha(Float& factor) {
    Float alpha = material_.has(kAlphaMap) ? number_of(kAlphaMap) : 1.0F;
    if (material_.vertex_alpha == Toggle::kOn) alpha = alpha * surface_.extras.alpha;
    if (material_.alpha_mode == AlphaMode::kMask)
      alpha = select(alpha < material_.alpha_cutoff, 0.0F, 1.0F);
    factor = select(lanes_, alpha, factor);
  }

  // Without the vertices' tangents, the tangent runs along u where v is constant, and the bitangent
  // is on the side of increasing v, as in MikkTSpace.
  HWY_NOINLINE Float3 mapped_normal(const Float3& normal) {
    const ImageMap& map = map_of(kNormalMap);
    const SurfaceUv uv = uv_in(map.lookup);
    const Vec4fLanes& given = surface_.extras.tangent;
    const Mask is_given = ~equal(given.w, 0.0F);
    const Float3 across = cross(unit(uv.u_gradient), unit(uv.v_gradient));
    const Float sign = select(is_given, given.w, copy_sign(1.0F, dot(across, normal)));
    const Float3 tangent =
        unit_tangent(select(is_given, given.xyz, cross(unit(uv.v_gradient), across)), normal);
    const Float3 local = texel_of(map.lookup).xyz * 2.0F - all3(1.0F);
    const Float3 sum = (tangent * local.x + cross(normal, tangent) * (sign * local.y)) * map.gain +
                       normal * max(local.z, 0.0F);
    return select(dot(sum, sum) > 1e-8F, unit(sum), normal);
  }

  // This is Blinn's bump mapping.
  HWY_NOINLINE Float3 bumped_normal(const Float3& normal) const {
    const ImageMap& map = map_of(kBumpMap);
    const SurfaceUv uv = uv_in(map.lookup);
    const Float2 slopes = filter_for(map.lookup, uv).slopes();
    const float height = material_.bump_height * map.gain;
    return unit(normal - unit_tangent(uv.u_gradient, normal) * (slopes.x * height) -
                unit_tangent(uv.v_gradient, normal) * (slopes.y * height));
  }

  Vec4fLanes last_texel_{all3(0.0F), 0.0F};
  Mask lanes_;
  const ImageLookup* last_lookup_ = nullptr;
  const BuiltScene& built_;
  const ExtendedMaterial& material_;
  const MappedSurface& surface_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
