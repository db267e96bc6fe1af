#pragma once

#include <memory>

#include "worker/render/adaptive_integrator.h"
#include "worker/render/tile_layout.h"
#include "worker/render/tracer.h"
#include "worker/render/zbuffer.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Renders a rectangle tile by tile.
class TileTracer final : public Tracer {
 public:
  // make_accelerator(scene) returns one that covers `scene.opaque.shapes`.
  TileTracer(const BuiltScene& built, const auto& make_accelerator)
      : scene_(built),
        integrator_(scene_, make_accelerator(scene_)),
        adaptive_(integrator_, scene_.params),
        zbuffer_(scene_.opaque.shapes, scene_.buffers.extents,
                 built.params.zbuffer_sort == Toggle::kOn),
        params_(scene_.params) {
    start_view(built.buffers.views.first);
    if (!built.buffers.uses_zbuffer) return;
    integrator_.find_hits_by_zbuffer = [this](Tile<Rays>& rays) { draw(rays); };
  }

  RayCounts render(const Rect& rect, PixelRows& out, int view_index) override {
    RayCounts counts;
    if (view_index != view_index_) start_view(view_index);
    for (int y = rect.rows.first; y < rect.rows.end(); y += layout_.height()) {
      layout_ = TileLayout(rect.rows.end() - y);
      const Rows rows{y, layout_.height()};
      if (AdaptiveIntegrator::applies_to(params_.sampling))
        adaptive_.render({rect.left, rect.width, rows}, out, counts);
      for (int x = 0; x < rect.width; x += layout_.width()) {
        tile_ = {rect.left + x, std::min(layout_.width(), rect.width - x), rows};
        render_tile(out, counts);
      }
    }
    return counts;
  }

 private:
  void start_view(int index) {
    view_index_ = index;
    scene_.set_view(index);
    integrator_.start_view(index);
  }

  void draw(Tile<Rays>& rays) { zbuffer_.draw(layout_, tile_, rays, integrator_.pixels.groups); }

  void render_tile(PixelRows& out, RayCounts& counts) {
    TilePixels& pixels = integrator_.pixels;
    pixels.groups = layout_.groups_in(tile_);
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      pixels.x[group] = layout_.x_of(group) + static_cast<float>(tile_.left);
      pixels.y[group] = layout_.y_of(group) + static_cast<float>(tile_.rows.first);
      pixels.lanes[group] = layout_.x_of(group) < static_cast<float>(tile_.width);
    }
    if (!AdaptiveIntegrator::applies_to(params_.sampling)) average_samples(out, counts);
    if (!params_.channels.has(Aov::kDepth) && !params_.channels.has(Aov::kId)) return;
    Tile<Float> depths;
    Tile<Float> ids;
    integrator_.trace_pixel_centres(depths, ids);
    write(Aov::kDepth, depths, out);
    write(Aov::kId, ids, out);
  }

  void average_samples(PixelRows& out, RayCounts& counts) {
    SampleSums& sums = integrator_.sums;
    const int samples = integrator_.samples();
    integrator_.start_tile();
    GroupSet& groups = integrator_.pixels.groups;
    const GroupSet empty = integrator_.sample_empty_packets(counts);
    groups &= ~empty;
    for (int sample = 0; groups != 0 && sample < samples; ++sample)
      integrator_.take_sample(sample, sums.colour, counts);
    groups |= empty;
    const Float weight = 1 / static_cast<float>(samples);
    for (GroupSet left = samples > 1 ? integrator_.pixels.groups : 0; left != 0;) {
      const int group = take_lowest_bit(left);
      sums.colour[group] = sums.colour[group] * weight;
      if (!integrator_.has_surface_sums()) continue;
      sums.alpha[group] = sums.alpha[group] * weight;
      sums.normal[group] = sums.normal[group] * weight;
      sums.albedo[group] = sums.albedo[group] * weight;
    }
    layout_.write(sums.colour, integrator_.pixels.groups, tile_, 0, out);
    write(Aov::kAlpha, sums.alpha, out);
    write(Aov::kNormal, sums.normal, out);
    write(Aov::kAlbedo, sums.albedo, out);
  }

  template <class Values>
  void write(Aov aov, const Tile<Values>& values, PixelRows& out) const {
    if (params_.channels.has(aov))
      layout_.write(values, integrator_.pixels.groups, tile_, params_.channels.first(aov), out);
  }

  SceneInView scene_;
  Integrator integrator_;
  AdaptiveIntegrator adaptive_;
  TileLayout layout_{1};
  Rect tile_;
  ZBuffer zbuffer_;
  const RenderParams& params_;
  int view_index_ = -1;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
