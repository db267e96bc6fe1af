#pragma once

#include "common/scene/charts.h"
#include "worker/shade/hits.h"
#include "worker/shade/images.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Where points lie in their shapes' charts, and the ways, of any length, in which u and v grow.
struct Charted {
  Float2 at;
  Float3 along_u;
  Float3 along_v;

  template <class Record>
  HWY_INLINE Charted(const Record& map, const ShapesMet& met, const Float3& point) {
    const OwnSpace space(map);
    const Float3 own = space.point(point);
    const Uint wrap = shift_right<kWrapShift>(as_bits(met.paint.w) & ~kBlendedBit);
    const Mask ball = equal(wrap, static_cast<std::uint32_t>(Chart::Wrap::kBall));
    const Mask tube = equal(wrap, static_cast<std::uint32_t>(Chart::Wrap::kTube));
    at = {own.x, own.y};
    along_u = space.x.xyz;
    along_v = space.y.xyz;
    if (!any(ball | tube)) return;

    const Mask end = tube & (abs(dot(met.surface.normal, unit(space.y.xyz))) > 0.9999F);
    const Mask round = and_not(ball | tube, end);
    const Float2 globe = on_globe(own);
    at = {select(round, globe.x, select(end, 0.5F + 0.5F * own.x, own.x)),
          select(ball, globe.y, select(end, 0.5F + 0.5F * own.z, own.y))};
    along_u = select(round, space.outer_normal({-own.z, 0.0F, own.x}), along_u);
    along_v = select(end, space.z.xyz, along_v);
  }
};

// The unit vector along the surface that is nearest to `way`, or nothing where there is none.
HWY_INLINE Float3 along_surface(const Float3& way, const Float3& normal) {
  const Float3 level = way - normal * dot(way, normal);
  return select(dot(level, level) > 1e-30F, unit(level), all3(0.0F));
}

HWY_INLINE Float3 bumped(const Float3& normal, const Charted& chart, const Float2& at,
                         const ImageLanes& heights, const Float3& tiles) {
  const auto slope = [&](Float du, Float dv, Float per_step) MPITRACE_INLINE_LAMBDA {
    const Float3 rise = heights.at(at.x + du, at.y + dv) - heights.at(at.x - du, at.y - dv);
    return (rise.x + rise.y + rise.z) * per_step * (tiles.z * (1 / 6.0F));
  };
  const Float by_u = slope(1.0F / heights.width(), 0.0F, with_sign_of(heights.width(), tiles.x));
  const Float by_v = slope(0.0F, 1.0F / heights.height(), heights.height());
  return unit(normal - along_surface(chart.along_u, normal) * by_u -
              along_surface(chart.along_v, normal) * by_v);
}

// Puts blends, checks and textures into the paint, and bumps into the shading normal.
inline void apply_patterns(const Stage& stage, const Uint& shapes, const AnyRecords& finish,
                           Mask lanes, const Float3& point, ShapesMet& met) {
  constexpr std::uint32_t kMapBytes = kMapRows * sizeof(Row);
  const Row* rows = stage.solids.shapes.rows.data();
  const Uint first_map = shapes - (kMapBytes + std::uint32_t{sizeof(Row)});
  const auto maps_of = [&](const Uint& refs, Mask chosen)
                           MPITRACE_INLINE_LAMBDA { return AnyRecords(rows, refs, chosen); };
  Float3& colour = met.paint.xyz;

  const Mask blended = and_not(lanes, as_bits(met.paint.w) < kBlendedBit);
  if (any(blended)) {
    colour = select(blended,
                    colour * max(OwnSpace(maps_of(first_map, blended)).point(point), all3(0.0F)),
                    colour);
  }

  const RowLanes tiles = finish.row(kTilesRow);
  const Mask patterned = lanes & (tiles.w > 0.0F);
  if (!any(patterned)) return;
  const Charted chart(maps_of(select(blended, first_map - kMapBytes, first_map), patterned), met,
                      point);
  const Float2 at{chart.at.x * tiles.xyz.x, chart.at.y * tiles.xyz.y};

  const RowLanes checks = finish.row(kChecksRow);
  const Mask other = (fraction(at.x) - 0.5F) * (fraction(at.y) - 0.5F) < 0.0F;
  colour = select(patterned & (checks.w > 0.0F) & other, checks.xyz, colour);

  const ImageLanes texture(stage.texels.data(), finish.row(kTextureRow));
  if (const Mask textured = patterned & texture.present(); any(textured)) {
    colour = select(textured, colour * texture.at(at.x, at.y), colour);
  }
  const ImageLanes heights(stage.texels.data(), finish.row(kBumpRow));
  if (const Mask bumpy = patterned & heights.present(); any(bumpy)) {
    met.shading_normal = select(bumpy, bumped(met.shading_normal, chart, at, heights, tiles.xyz),
                                met.shading_normal);
  }
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
