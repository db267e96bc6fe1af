#pragma once

#include <memory>

#include "worker/render/eye.h"
#include "worker/render/tile_layout.h"
#include "worker/render/tracer.h"
#include "worker/render/zbuffer.h"
#include "worker/shade/whitted.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {
// Renders a rectangle tile by tile.
class TileTracer final : public Tracer {
 public:
  TileTracer(const Stage& stage, std::unique_ptr<RayFinder> finder)
      : finder_(std::move(finder)),
        whitted_(stage, *finder_),
        zbuffer_(stage.geometry, stage.extents, stage.rules.zbuffer_sort == Toggle::kOn),
        eye_(stage.camera, stage.frame),
        rules_(stage.rules),
        eye_grid_(stage.eye_grid) {}

  RayCounts render(const Rect& rect, PixelRows& out) override {
    RayCounts counts;
    for (int y = rect.rows.first; y < rect.rows.end();) {
      const TileLayout layout(rect.rows.end() - y);
      for (int x = 0; x < rect.width; x += layout.width()) {
        const int width = std::min(layout.width(), rect.width - x);
        render_tile(layout, {rect.left + x, width, {y, layout.height()}}, out, counts);
      }
      y += layout.height();
    }
    return counts;
  }

 private:
  void render_tile(const TileLayout& layout, const Rect& rect, PixelRows& out, RayCounts& counts) {
    const GroupSet groups = layout.groups_in(rect);
    for (GroupSet left = groups; left != 0;) colours_[take_lowest_bit(left)] = all3(0.0F);
    const int across = rules_.samples_across;
    for (int sample = 0; sample < across * across && rules_.depth > 0; ++sample) {
      aim(layout, rect, groups, offset_of(sample % across), offset_of(sample / across));
      if (rules_.renderer == Renderer::kZbuffer) {
        zbuffer_.draw(layout, rect, whitted_.eye_rays(), groups);
      } else {
        finder_->find_nearest(whitted_.eye_rays(), groups, eye_grid_);
      }
      counts.eye += static_cast<std::uint64_t>(rect.width) * rect.rows.count;
      whitted_.shade(groups, colours_, counts);
    }
    if (across > 1) {
      const Float share = 1 / static_cast<float>(across * across);
      for (Float3& colour : colours_) colour = colour * share;
    }
    layout.write(colours_, groups, rect, out);
  }

  // From the pixel's centre.
  float offset_of(int sample) const {
    return (static_cast<float>(sample) + 0.5F) / static_cast<float>(rules_.samples_across) - 0.5F;
  }

  void aim(const TileLayout& layout, const Rect& rect, GroupSet groups, float x_offset,
           float y_offset) {
    Tile<Rays>& rays = whitted_.eye_rays();
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Float x = layout.x_of(group);
      // Whole pixels are summed first, so that no rounding depends on where the tile starts.
      rays[group] =
          eye_.rays_through((x + static_cast<float>(rect.left)) + x_offset,
                            (layout.y_of(group) + static_cast<float>(rect.rows.first)) + y_offset,
                            x < static_cast<float>(rect.width));
    }
  }

  Tile<Float3> colours_{};
  std::unique_ptr<RayFinder> finder_;
  Whitted whitted_;
  ZBuffer zbuffer_;
  Eye eye_;
  TraceRules rules_;
  const SightGrid& eye_grid_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
