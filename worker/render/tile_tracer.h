#pragma once

#include <memory>

#include "worker/render/adaptive.h"
#include "worker/render/tile_layout.h"
#include "worker/render/tracer.h"
#include "worker/render/zbuffer.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Renders a rectangle tile by tile.
class TileTracer final : public Tracer {
 public:
  TileTracer(const Stage& stage, std::unique_ptr<RayFinder> finder)
      : sampler_(stage, std::move(finder)),
        adaptive_(sampler_, stage.rules),
        zbuffer_(stage.solids.shapes, stage.extents, stage.rules.zbuffer_sort == Toggle::kOn),
        rules_(stage.rules) {
    if (rules_.renderer != Renderer::kZbuffer) return;
    sampler_.draw = [this](Tile<Rays>& rays) { draw(rays); };
  }

  RayCounts render(const Rect& rect, PixelRows& out, int frame) override {
    RayCounts counts;
    if (std::exchange(frame_, frame) != frame) sampler_.start_frame(frame);
    for (int y = rect.rows.first; y < rect.rows.end(); y += layout_.height()) {
      layout_ = TileLayout(rect.rows.end() - y);
      const Rows rows{y, layout_.height()};
      if (AdaptiveSampler::serves(rules_.sampling))
        adaptive_.render({rect.left, rect.width, rows}, out, counts);
      for (int x = 0; x < rect.width; x += layout_.width()) {
        tile_ = {rect.left + x, std::min(layout_.width(), rect.width - x), rows};
        render_tile(out, counts);
      }
    }
    return counts;
  }

 private:
  void draw(Tile<Rays>& rays) { zbuffer_.draw(layout_, tile_, rays, sampler_.pixels.groups); }

  void render_tile(PixelRows& out, RayCounts& counts) {
    TilePixels& pixels = sampler_.pixels;
    pixels.groups = layout_.groups_in(tile_);
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      pixels.x[group] = layout_.x_of(group) + static_cast<float>(tile_.left);
      pixels.y[group] = layout_.y_of(group) + static_cast<float>(tile_.rows.first);
      pixels.lanes[group] = layout_.x_of(group) < static_cast<float>(tile_.width);
    }
    if (!AdaptiveSampler::serves(rules_.sampling)) take_means(out, counts);
    if (!rules_.channels.has(Aov::kDepth) && !rules_.channels.has(Aov::kId)) return;
    Tile<Float> depths;
    Tile<Float> ids;
    sampler_.look_straight(depths, ids);
    write(Aov::kDepth, depths, out);
    write(Aov::kId, ids, out);
  }

  void take_means(PixelRows& out, RayCounts& counts) {
    SampleSums& sums = sampler_.sums;
    const int samples = sampler_.samples();
    sampler_.start_tile();
    for (int sample = 0; sample < samples; ++sample) sampler_.take(sample, sums.colour, counts);
    const Float share = 1 / static_cast<float>(samples);
    for (GroupSet left = samples > 1 ? sampler_.pixels.groups : 0; left != 0;) {
      const int group = take_lowest_bit(left);
      sums.colour[group] = sums.colour[group] * share;
      if (!sampler_.sums_surfaces()) continue;
      sums.alpha[group] = sums.alpha[group] * share;
      sums.normal[group] = sums.normal[group] * share;
      sums.albedo[group] = sums.albedo[group] * share;
    }
    layout_.write(sums.colour, sampler_.pixels.groups, tile_, 0, out);
    write(Aov::kAlpha, sums.alpha, out);
    write(Aov::kNormal, sums.normal, out);
    write(Aov::kAlbedo, sums.albedo, out);
  }

  template <class Values>
  void write(Aov aov, const Tile<Values>& values, PixelRows& out) const {
    if (rules_.channels.has(aov))
      layout_.write(values, sampler_.pixels.groups, tile_, rules_.channels.first(aov), out);
  }

  Sampler sampler_;
  AdaptiveSampler adaptive_;
  TileLayout layout_{1};
  Rect tile_;
  ZBuffer zbuffer_;
  const TraceRules& rules_;
  int frame_ = -1;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
