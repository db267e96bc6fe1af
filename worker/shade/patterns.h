#pragma once

#include "common/scene/uv_mapping.h"
#include "worker/shade/images.h"
#include "worker/shade/surface_hits.h"

// Evaluates vertex colours, checkers, image textures and bump maps at hit points.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The UV coordinates of hit points, and the directions, of any length, in which u and v increase.
struct SurfaceUv {
  Float2 at;
  Float3 along_u;
  Float3 along_v;

  template <class Record>
  HWY_INLINE SurfaceUv(const Record& map, const HitShapes& shapes, const Float3& point) {
    const ObjectSpace space(map);
    const Float3 local = space.point(point);
    const Uint wrap = shift_right<kWrapShift>(as_bits(shapes.appearance.w) & ~kVertexColoursBit);
    const Mask spherical = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kSpherical));
    const Mask cylindrical = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kCylindrical));
    at = {local.x, local.y};
    along_u = space.x.xyz;
    along_v = space.y.xyz;
    if (!any(spherical | cylindrical)) return;

    // A cylinder's end caps are mapped flat, and only its side is wrapped.
    const Mask cap = cylindrical & (abs(dot(shapes.surface.normal, unit(space.y.xyz))) > 0.9999F);
    const Mask wrapped = and_not(spherical | cylindrical, cap);
    const Float2 angles = spherical_uv(local);
    at = {select(wrapped, angles.x, select(cap, 0.5F + 0.5F * local.x, local.x)),
          select(spherical, angles.y, select(cap, 0.5F + 0.5F * local.z, local.y))};
    along_u = select(wrapped, space.normal_to_world({-local.z, 0.0F, local.x}), along_u);
    along_v = select(cap, space.z.xyz, along_v);
  }
};

// Returns the unit tangent that is nearest to `direction`, or zero if `direction` is along
// `normal`.
HWY_INLINE Float3 unit_tangent(const Float3& direction, const Float3& normal) {
  const Float3 tangent = direction - normal * dot(direction, normal);
  return select(dot(tangent, tangent) > 1e-30F, unit(tangent), all3(0.0F));
}

// Returns the normal perturbed by Blinn's bump mapping. The slopes are central differences of the
// mean of r, g and b. `uv_scale.z` is the bump height.
HWY_INLINE Float3 bump_normal(const Float3& normal, const SurfaceUv& uv, const Float2& at,
                              const ImageLanes& heights, const Float3& uv_scale) {
  const auto slope = [&](Float du, Float dv, Float per_step) MPITRACE_INLINE_LAMBDA {
    const Float3 rise = heights.at(at.x + du, at.y + dv) - heights.at(at.x - du, at.y - dv);
    // The 6 divides by three channels, and by the two texels between the samples.
    return (rise.x + rise.y + rise.z) * per_step * (uv_scale.z * (1 / 6.0F));
  };
  const Float slope_u = slope(1.0F / heights.width(), 0.0F, copy_sign(heights.width(), uv_scale.x));
  const Float slope_v = slope(0.0F, 1.0F / heights.height(), heights.height());
  return unit(normal - unit_tangent(uv.along_u, normal) * slope_u -
              unit_tangent(uv.along_v, normal) * slope_v);
}

// Applies vertex colours, checkers and textures to the hit's colour, and bump maps to its shading
// normal.
inline void apply_patterns(const BuiltScene& built, const Uint& shape_refs,
                           const AnyRecords& extended, Mask lanes, const Float3& point,
                           HitShapes& shapes) {
  constexpr std::uint32_t kMapBytes = kAffineFields * sizeof(Vec4f);
  const Vec4f* records = built.opaque.shapes.records.data();
  // The maps precede the appearance field (see geometry.h), and a Ref counts bytes.
  const Uint nearest_map = shape_refs - (kMapBytes + std::uint32_t{sizeof(Vec4f)});
  const auto maps_of = [&](const Uint& refs, Mask chosen)
                           MPITRACE_INLINE_LAMBDA { return AnyRecords(records, refs, chosen); };
  Float3& colour = shapes.appearance.xyz;

  const Mask coloured = and_not(lanes, as_bits(shapes.appearance.w) < kVertexColoursBit);
  if (any(coloured)) {
    colour = select(
        coloured,
        colour * max(ObjectSpace(maps_of(nearest_map, coloured)).point(point), all3(0.0F)), colour);
  }

  const Vec4fLanes uv_scale = extended.field(kUvScaleField);
  const Mask patterned = lanes & (uv_scale.w > 0.0F);
  if (!any(patterned)) return;
  const SurfaceUv uv(maps_of(select(coloured, nearest_map - kMapBytes, nearest_map), patterned),
                     shapes, point);
  const Float2 at{uv.at.x * uv_scale.xyz.x, uv.at.y * uv_scale.xyz.y};

  const Vec4fLanes checker = extended.field(kCheckerField);
  const Mask odd_square = (fraction(at.x) - 0.5F) * (fraction(at.y) - 0.5F) < 0.0F;
  colour = select(patterned & (checker.w > 0.0F) & odd_square, checker.xyz, colour);

  const ImageLanes texture(built.texels.data(), extended.field(kTextureField));
  if (const Mask textured = patterned & texture.present(); any(textured)) {
    colour = select(textured, colour * texture.at(at.x, at.y), colour);
  }
  const ImageLanes heights(built.texels.data(), extended.field(kBumpField));
  if (const Mask bumpy = patterned & heights.present(); any(bumpy)) {
    shapes.shading_normal =
        select(bumpy, bump_normal(shapes.shading_normal, uv, at, heights, uv_scale.xyz),
               shapes.shading_normal);
  }
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
