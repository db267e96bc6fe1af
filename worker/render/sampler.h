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
class Sampler {
 public:
  // In place of a sample's number: one at the pixel's top left corner.
  static constexpr int kCorner = -1;

  Sampler(const Stage& stage, std::unique_ptr<RayFinder> finder)
      : layers_(stage, *finder),
        whitted_(stage, layers_, dice_, eye_),
        eye_(stage.cameras[0], stage.space),
        finder_(std::move(finder)),
        stage_(stage),
        rules_(stage.rules) {}

  int samples() const { return rules_.samples(); }

  bool sums_surfaces() const {
    const Channels channels = rules_.channels;
    return channels.has(Aov::kAlpha) || channels.has(Aov::kNormal) || channels.has(Aov::kAlbedo);
  }

  void start_frame(int frame) {
    eye_ = Eye(stage_.cameras[frame], stage_.space);
    dice_.start_frame(rules_.sampling.seed, stage_.first_frame + frame);
  }

  // Once `pixels` are filled in. It clears the sums.
  void start_tile() {
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      if (stage_.needs.dice) dice_.place(group, pixels.x[group], pixels.y[group]);
      sums.colour[group] = all3(0.0F);
      if (!sums_surfaces()) continue;
      sums.alpha[group] = 0.0F;
      sums.normal[group] = sums.albedo[group] = all3(0.0F);
    }
  }

  // Adds the colours to `colours`, and the rest to the sums.
  void take(int sample, Tile<Float3>& colours, RayCounts& counts) {
    if (rules_.depth == 0) return;
    const Purpose purpose{sample == kCorner ? 1U : 0U};
    dice_.start_sample(std::max(sample, 0));
    aim(sample, purpose, counts);
    find_hits();
    whitted_.shade(pixels.groups, purpose.then(0), colours, counts);
    if (sums_surfaces()) add_surfaces();
  }

  // What the ray through the middle of each pixel and of the lens meets: its depth, which is
  // infinite for nothing, and the bits of its object's number, which is 0 for nothing.
  void look_straight(Tile<Float>& depths, Tile<Float>& ids) {
    Whitted::Level& level = whitted_.eye_level();
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      level.rays[group] = eye_.rays_through(pixels.x[group], pixels.y[group], pixels.lanes[group]);
    }
    find_hits();
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const Rays& rays = level.rays[group];
      depths[group] =
          select(equal(rays.hit, kNothing), kForever, eye_.depth_of(rays.at(rays.limit)));
      for (int lane = 0; lane < kLanes; ++lane) {
        set_lane(ids[group], lane,
                 object_of(get_lane(rays.hit, lane), get_lane(level.placements[group], lane)));
      }
    }
  }

  TilePixels pixels;
  SampleSums sums{};
  // If set, it finds what the eye sees.
  std::function<void(Tile<Rays>&)> draw;

 private:
  // From the pixel's centre.
  float offset_in_grid(int place) const {
    return (static_cast<float>(place) + 0.5F) / static_cast<float>(rules_.samples_across) - 0.5F;
  }

  void aim(int sample, Purpose purpose, RayCounts& counts) {
    const bool jitters = rules_.sampling.samples > 1 && sample != kCorner;
    const bool blurs = eye_.has_lens() && samples() > 1;
    const Dice::Throw in_pixel = jitters ? dice_.roll(purpose.then(1)) : Dice::Throw{};
    const Dice::Throw on_lens = blurs ? dice_.roll(purpose.then(2)) : Dice::Throw{};
    const int across = rules_.samples_across;
    const Float2 fixed = sample == kCorner ? Float2{-0.5F, -0.5F}
                                           : Float2{offset_in_grid(sample % across),
                                                    offset_in_grid(sample / across)};
    Tile<Rays>& rays = whitted_.eye_level().rays;
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      Float2 offset = fixed;
      if (jitters) {
        offset = dice_.point(in_pixel, group);
        offset = {offset.x - 0.5F, offset.y - 0.5F};
      }
      const Float x = pixels.x[group] + offset.x;
      const Float y = pixels.y[group] + offset.y;
      const Mask lanes = pixels.lanes[group];
      rays[group] = blurs ? eye_.rays_through(x, y, lanes, dice_.point(on_lens, group))
                          : eye_.rays_through(x, y, lanes);
      counts.eye += count(lanes);
    }
  }

  void find_hits() {
    Whitted::Level& level = whitted_.eye_level();
    if (draw) return draw(level.rays);
    layers_.find_nearest(level.rays, pixels.groups, stage_.eye_grid, level.placements);
  }

  void add_surfaces() {
    const Whitted::Level& level = whitted_.eye_level();
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const Mask met = ~equal(level.rays[group].hit, kNothing);
      if (!any(met)) continue;
      sums.alpha[group] =
          sums.alpha[group] + select(met, 1.0F - whitted_.clearness_of(group), 0.0F);
      sums.normal[group] = sums.normal[group] + select(met, level.hits[group].normal, all3(0.0F));
      sums.albedo[group] = sums.albedo[group] + select(met, level.hits[group].colour, all3(0.0F));
    }
  }

  std::uint32_t object_of(Ref shape, Ref placement) const {
    if (shape == kNothing) return 0;
    if (placement != kNotPlaced) {
      return std::bit_cast<std::uint32_t>(
          stage_.placed.rows[(placement >> kKindBits) + kPlacementNumbersRow].y);
    }
    return std::upper_bound(stage_.objects.begin(), stage_.objects.end(), shape) -
           stage_.objects.begin();
  }

  Dice dice_;
  Layers layers_;
  Whitted whitted_;
  Eye eye_;
  std::unique_ptr<RayFinder> finder_;
  const Stage& stage_;
  const TraceRules& rules_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
