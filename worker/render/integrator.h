#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "worker/shade/whitted.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Which pixel each lane of a tile stands for.
struct TilePixels {
  Tile<Float> x;
  Tile<Float> y;
  Tile<Mask> lanes;
  GroupSet groups = 0;
};

// Of the channels that are means over a pixel's samples.
struct SampleSums {
  Tile<Float3> colour;
  // Only where the picture has any of these.
  Tile<Float> alpha;
  Tile<Float3> normal;
  Tile<Float3> albedo;
};

// Takes one sample at a time of a tile's pixels. One for each thread.
class Integrator {
 public:
  // In place of a sample's number: one at the pixel's top left corner.
  static constexpr int kCorner = -1;

  Integrator(const BuiltScene& built, std::unique_ptr<Accelerator> accelerator)
      : intersector_(built, *accelerator),
        whitted_(built, intersector_, sampler_, camera_),
        camera_(built.views[0].camera, built.space),
        accelerator_(std::move(accelerator)),
        built_(built),
        params_(built.params) {}

  int samples() const { return params_.samples(); }

  bool sums_surfaces() const {
    const Channels channels = params_.channels;
    return channels.has(Aov::kAlpha) || channels.has(Aov::kNormal) || channels.has(Aov::kAlbedo);
  }

  void start_frame(int frame) {
    const View& view = built_.views[frame];
    camera_ = KernelCamera(view.camera, built_.space);
    sampler_.start_frame(params_.sampling.seed, view.is_frame() ? view.frame : 0);
  }

  // Once `pixels` are filled in. It clears the sums.
  void start_tile() {
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      if (built_.features.random_samples)
        sampler_.set_pixels(group, pixels.x[group], pixels.y[group]);
      sums.colour[group] = all3(0.0F);
      if (!sums_surfaces()) continue;
      sums.alpha[group] = 0.0F;
      sums.normal[group] = sums.albedo[group] = all3(0.0F);
    }
  }

  // Adds the colours to `colours`, and the rest to the sums.
  void take(int sample, Tile<Float3>& colours, RayCounts& counts) {
    if (params_.depth == 0) return;
    const SampleDimension dimension{sample == kCorner ? 1U : 0U};
    sampler_.start_sample(std::max(sample, 0));
    aim(sample, dimension, counts);
    find_hits();
    whitted_.shade(pixels.groups, dimension.child(0), colours, counts);
    if (sums_surfaces()) add_surfaces();
  }

  // What the ray through the middle of each pixel and of the lens meets: its depth, which is
  // infinite for nothing, and the bits of its object's number, which is 0 for nothing.
  void trace_pixel_centres(Tile<Float>& depths, Tile<Float>& ids) {
    Whitted::Level& level = whitted_.eye_level();
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      level.rays[group] =
          camera_.rays_through(pixels.x[group], pixels.y[group], pixels.lanes[group]);
    }
    find_hits();
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const Rays& rays = level.rays[group];
      depths[group] =
          select(equal(rays.hit, kNoRef), kInfinity, camera_.depth_of(rays.at(rays.t_max)));
      for (int lane = 0; lane < kLanes; ++lane) {
        set_lane(ids[group], lane,
                 object_of(get_lane(rays.hit, lane), get_lane(level.instances[group], lane)));
      }
    }
  }

  TilePixels pixels;
  SampleSums sums{};
  // If set, it finds what the eye sees.
  std::function<void(Tile<Rays>&)> draw;

 private:
  // From the pixel's centre.
  float offset_in_grid(int index) const {
    return (static_cast<float>(index) + 0.5F) / static_cast<float>(params_.samples_across) - 0.5F;
  }

  void aim(int sample, SampleDimension dimension, RayCounts& counts) {
    const bool jitters = params_.sampling.samples > 1 && sample != kCorner;
    const bool blurs = camera_.has_lens() && samples() > 1;
    const Sampler::SobolPoint in_pixel =
        jitters ? sampler_.sobol_point(dimension.child(1)) : Sampler::SobolPoint{};
    const Sampler::SobolPoint on_lens =
        blurs ? sampler_.sobol_point(dimension.child(2)) : Sampler::SobolPoint{};
    const int across = params_.samples_across;
    const Float2 fixed = sample == kCorner ? Float2{-0.5F, -0.5F}
                                           : Float2{offset_in_grid(sample % across),
                                                    offset_in_grid(sample / across)};
    Tile<Rays>& rays = whitted_.eye_level().rays;
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      Float2 offset = fixed;
      if (jitters) {
        offset = sampler_.point(in_pixel, group);
        offset = {offset.x - 0.5F, offset.y - 0.5F};
      }
      const Float x = pixels.x[group] + offset.x;
      const Float y = pixels.y[group] + offset.y;
      const Mask lanes = pixels.lanes[group];
      rays[group] = blurs ? camera_.rays_through(x, y, lanes, sampler_.point(on_lens, group))
                          : camera_.rays_through(x, y, lanes);
      counts.eye += count(lanes);
    }
  }

  void find_hits() {
    Whitted::Level& level = whitted_.eye_level();
    if (draw) return draw(level.rays);
    intersector_.find_closest(level.rays, pixels.groups, built_.item_buffer, level.instances);
  }

  void add_surfaces() {
    const Whitted::Level& level = whitted_.eye_level();
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const Mask hit = ~equal(level.rays[group].hit, kNoRef);
      if (!any(hit)) continue;
      sums.alpha[group] =
          sums.alpha[group] + select(hit, 1.0F - whitted_.background_share(group), 0.0F);
      sums.normal[group] = sums.normal[group] + select(hit, level.hits[group].normal, all3(0.0F));
      sums.albedo[group] = sums.albedo[group] + select(hit, level.hits[group].colour, all3(0.0F));
    }
  }

  std::uint32_t object_of(Ref shape, Ref instance) const {
    if (shape == kNoRef) return 0;
    if (instance != kNoInstance) {
      return std::bit_cast<std::uint32_t>(
          built_.instanced.records[(instance >> kKindBits) + kInstanceNumbersField].y);
    }
    return std::upper_bound(built_.objects.begin(), built_.objects.end(), shape) -
           built_.objects.begin();
  }

  Sampler sampler_;
  SceneIntersector intersector_;
  Whitted whitted_;
  KernelCamera camera_;
  std::unique_ptr<Accelerator> accelerator_;
  const BuiltScene& built_;
  const RenderParams& params_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
