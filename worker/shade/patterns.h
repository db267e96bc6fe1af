#pragma once

#include "common/scene/uv_mapping.h"
#include "worker/shade/images.h"
#include "worker/shade/surface_hits.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Where points lie in their shapes' charts, and the ways, of any length, in which u and v grow.
struct SurfaceUv {
  Float2 at;
  Float3 along_u;
  Float3 along_v;

  template <class Record>
  HWY_INLINE SurfaceUv(const Record& map, const HitShapes& hit, const Float3& point) {
    const ObjectSpace space(map);
    const Float3 local = space.point(point);
    const Uint wrap = shift_right<kWrapShift>(as_bits(hit.appearance.w) & ~kVertexColoursBit);
    const Mask ball = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kSpherical));
    const Mask tube = equal(wrap, static_cast<std::uint32_t>(UvMapping::Wrap::kCylindrical));
    at = {local.x, local.y};
    along_u = space.x.xyz;
    along_v = space.y.xyz;
    if (!any(ball | tube)) return;

    const Mask end = tube & (abs(dot(hit.surface.normal, unit(space.y.xyz))) > 0.9999F);
    const Mask round = and_not(ball | tube, end);
    const Float2 globe = on_globe(local);
    at = {select(round, globe.x, select(end, 0.5F + 0.5F * local.x, local.x)),
          select(ball, globe.y, select(end, 0.5F + 0.5F * local.z, local.y))};
    along_u = select(round, space.normal_to_world({-local.z, 0.0F, local.x}), along_u);
    along_v = select(end, space.z.xyz, along_v);
  }
};

// The unit vector along the surface that is nearest to `direction`, or nothing where there is none.
HWY_INLINE Float3 along_surface(const Float3& direction, const Float3& normal) {
  const Float3 level = direction - normal * dot(direction, normal);
  return select(dot(level, level) > 1e-30F, unit(level), all3(0.0F));
}

HWY_INLINE Float3 bumped(const Float3& normal, const SurfaceUv& uv_mapping, const Float2& at,
                         const ImageLanes& heights, const Float3& uv_scale) {
  const auto slope = [&](Float du, Float dv, Float per_step) MPITRACE_INLINE_LAMBDA {
    const Float3 rise = heights.at(at.x + du, at.y + dv) - heights.at(at.x - du, at.y - dv);
    return (rise.x + rise.y + rise.z) * per_step * (uv_scale.z * (1 / 6.0F));
  };
  const Float by_u = slope(1.0F / heights.width(), 0.0F, with_sign_of(heights.width(), uv_scale.x));
  const Float by_v = slope(0.0F, 1.0F / heights.height(), heights.height());
  return unit(normal - along_surface(uv_mapping.along_u, normal) * by_u -
              along_surface(uv_mapping.along_v, normal) * by_v);
}

// Puts blends, checks and textures into the paint, and bumps into the shading normal.
inline void apply_patterns(const BuiltScene& built, const Uint& shapes, const AnyRecords& extended,
                           Mask lanes, const Float3& point, HitShapes& hit) {
  constexpr std::uint32_t kMapBytes = kAffineFields * sizeof(Vec4f);
  const Vec4f* records = built.opaque.shapes.records.data();
  const Uint first_map = shapes - (kMapBytes + std::uint32_t{sizeof(Vec4f)});
  const auto maps_of = [&](const Uint& refs, Mask chosen)
                           MPITRACE_INLINE_LAMBDA { return AnyRecords(records, refs, chosen); };
  Float3& colour = hit.appearance.xyz;

  const Mask coloured = and_not(lanes, as_bits(hit.appearance.w) < kVertexColoursBit);
  if (any(coloured)) {
    colour = select(
        coloured, colour * max(ObjectSpace(maps_of(first_map, coloured)).point(point), all3(0.0F)),
        colour);
  }

  const Vec4fLanes uv_scale = extended.field(kUvScaleField);
  const Mask patterned = lanes & (uv_scale.w > 0.0F);
  if (!any(patterned)) return;
  const SurfaceUv uv_mapping(maps_of(select(coloured, first_map - kMapBytes, first_map), patterned),
                             hit, point);
  const Float2 at{uv_mapping.at.x * uv_scale.xyz.x, uv_mapping.at.y * uv_scale.xyz.y};

  const Vec4fLanes checks = extended.field(kChecksField);
  const Mask other = (fraction(at.x) - 0.5F) * (fraction(at.y) - 0.5F) < 0.0F;
  colour = select(patterned & (checks.w > 0.0F) & other, checks.xyz, colour);

  const ImageLanes texture(built.texels.data(), extended.field(kTextureField));
  if (const Mask textured = patterned & texture.present(); any(textured)) {
    colour = select(textured, colour * texture.at(at.x, at.y), colour);
  }
  const ImageLanes heights(built.texels.data(), extended.field(kBumpField));
  if (const Mask bumpy = patterned & heights.present(); any(bumpy)) {
    hit.shading_normal =
        select(bumpy, bumped(hit.shading_normal, uv_mapping, at, heights, uv_scale.xyz),
               hit.shading_normal);
  }
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
