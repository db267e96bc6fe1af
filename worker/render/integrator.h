#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "worker/shade/whitted.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The pixel that each lane of a tile stands for.
struct TilePixels {
  Tile<Float> x;
  Tile<Float> y;
  Tile<Mask> lanes;
  GroupSet groups = 0;
};

// The sums over each pixel's samples, for the channels that are averaged.
struct SampleSums {
  Tile<Float3> colour;
  // These three sums are kept only if the picture has at least one of their channels.
  Tile<Float> alpha;
  Tile<Float3> normal;
  Tile<Float3> albedo;
};

// Traces and shades a tile's pixels, one sample at a time. Each thread has its own.
class Integrator {
 public:
  // This sample number asks for a sample at the pixel's top left corner, by which the
  // AdaptiveIntegrator detects edges.
  static constexpr int kCorner = -1;

  Integrator(const SceneInView& built, std::unique_ptr<Accelerator> accelerator)
      : intersector_(built, *accelerator),
        whitted_(built, intersector_, sampler_, camera_),
        camera_({}, {}),
        accelerator_(std::move(accelerator)),
        built_(built),
        params_(built.params) {}

  // Returns the samples in each pixel, whether they are random or lie on a regular grid.
  int samples() const { return params_.samples(); }

  bool has_surface_sums() const {
    const Channels channels = params_.channels;
    return channels.has(Aov::kAlpha) || channels.has(Aov::kNormal) || channels.has(Aov::kAlbedo);
  }

  // The scene must have been set to this view.
  void start_view(int view_index) {
    const View& view = built_.views[view_index];
    camera_ = KernelCamera(view.camera, built_.view_spaces[view_index]);
    intersector_.start_view();
    whitted_.start_view(view);
    sampler_.start_frame(params_.sampling.seed, view.is_frame() ? view.frame : 0);
  }

  // Clears the sums. Call it after filling in `pixels`.
  void start_tile() {
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      if (built_.features.random_samples)
        sampler_.set_pixels(group, pixels.x[group], pixels.y[group]);
      sums.colour[group] = all3(0.0F);
      if (!has_surface_sums()) continue;
      sums.alpha[group] = 0.0F;
      sums.normal[group] = sums.albedo[group] = all3(0.0F);
    }
  }

  // Takes all samples at once in the packets that can see only a plain background, and returns
  // their groups. Call it after start_tile().
  GroupSet sample_empty_packets(RayCounts& counts) {
    const auto is_all_in_bvh = [](const GeometrySet& set) {
      return set.top_levels.empty() && set.shapes.unbounded.empty();
    };
    if (samples() < kMinSamplesToCull || params_.depth == 0 || camera_.has_lens() ||
        find_hits_by_zbuffer || params_.background.kind != Background::Kind::kPlain ||
        !is_all_in_bvh(built_.opaque) || !is_all_in_bvh(built_.transparent))
      return 0;
    GroupSet empty = 0;
    for (int first = 0; first < kTileGroups; first += kPacketGroups) {
      const GroupSet packet = pixels.groups & ((GroupSet{1} << kPacketGroups) - 1) << first;
      if (packet != 0 && !may_see_shapes(packet)) empty |= packet;
    }
    // The sum is rounded as it would be sample by sample.
    Float3 sum = all3(0.0F);
    for (int i = 0; empty != 0 && i < samples() && !params_.channels.has(Aov::kAlpha); ++i)
      sum = sum + splat(params_.background.colour);
    for (GroupSet left = empty; left != 0;) {
      const int group = take_lowest_bit(left);
      sums.colour[group] = sum;
      counts.eye += std::uint64_t{count(pixels.lanes[group])} * samples();
    }
    return empty;
  }

  // Takes one sample of each pixel. Adds its colour to `colours`, and its other channels to `sums`.
  void take_sample(int sample, Tile<Float3>& colours, RayCounts& counts) {
    if (params_.depth == 0) return;
    // A corner reuses sample 0, so it needs its own root dimension to get other random numbers. The
    // root's child 0 is for shading, 1 for the point in the pixel, and 2 for that on the lens.
    const SampleDimension dimension{sample == kCorner ? 1U : 0U};
    sampler_.start_sample(std::max(sample, 0));
    make_eye_rays(sample, dimension, counts);
    find_hits();
    whitted_.shade(pixels.groups, dimension.child(0), colours, counts);
    if (has_surface_sums()) add_surfaces();
  }

  // Traces a ray through the centre of each pixel and of the lens. `depths` gets the hit's depth,
  // or infinity for a miss. `ids` gets the object's id, or 0 for a miss, bit-cast to a float.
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
        const Ref shape = get_lane(rays.hit, lane);
        set_lane(
            ids[group], lane,
            shape == kNoRef ? 0 : built_.object_of(shape, get_lane(level.instances[group], lane)));
      }
    }
  }

  TilePixels pixels;
  SampleSums sums{};
  // The z-buffer renderer sets this function, which replaces the SceneIntersector for eye rays.
  std::function<void(Tile<Rays>&)> find_hits_by_zbuffer;

 private:
  // With fewer samples, may_see_shapes() would cost more than it saves.
  static constexpr int kMinSamplesToCull = 4;

  // The groups must fill a rectangle of pixels.
  bool may_see_shapes(GroupSet groups) const {
    const int first = std::countr_zero(groups);
    const int last = kTileGroups - 1 - std::countl_zero(groups);
    const std::array xs = {lowest(pixels.x[first]) - 0.5F, highest(pixels.x[last]) + 0.5F};
    const std::array ys = {lowest(pixels.y[first]) - 0.5F, highest(pixels.y[last]) + 0.5F};
    std::array<Rays, 4> corners;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      corners[i] = camera_.rays_through(xs[i % 2], ys[i / 2], first_lanes(kLanes));
      corners[i].t_max = kFarT;
    }
    const Beam beam(corners.data(), 0b1111, false);
    const auto reaches = [&](const GeometrySet& set) {
      const Bvh& bvh = *set.shapes.bvh;
      return !bvh.nodes.empty() && beam.reaches_shapes(bvh.nodes.data());
    };
    return reaches(built_.opaque) || reaches(built_.transparent);
  }

  // Returns the offset from the pixel's centre of a column or row of the regular sample grid.
  float offset_in_grid(int index) const {
    return (static_cast<float>(index) + 0.5F) / static_cast<float>(params_.samples_across) - 0.5F;
  }

  void make_eye_rays(int sample, SampleDimension dimension, RayCounts& counts) {
    // Only random sampling sets `sampling.samples` over 1. Otherwise samples lie on the grid.
    const bool is_jittered = params_.sampling.samples > 1 && sample != kCorner;
    const bool samples_lens = camera_.has_lens() && samples() > 1;
    const Sampler::SobolPoint in_pixel =
        is_jittered ? sampler_.sobol_point(dimension.child(1)) : Sampler::SobolPoint{};
    const Sampler::SobolPoint on_lens =
        samples_lens ? sampler_.sobol_point(dimension.child(2)) : Sampler::SobolPoint{};
    const int across = params_.samples_across;
    const Float2 fixed = sample == kCorner ? Float2{-0.5F, -0.5F}
                                           : Float2{offset_in_grid(sample % across),
                                                    offset_in_grid(sample / across)};
    Tile<Rays>& rays = whitted_.eye_level().rays;
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      Float2 offset = fixed;
      if (is_jittered) {
        offset = sampler_.point(in_pixel, group);
        offset = {offset.x - 0.5F, offset.y - 0.5F};
      }
      const Float x = pixels.x[group] + offset.x;
      const Float y = pixels.y[group] + offset.y;
      const Mask lanes = pixels.lanes[group];
      rays[group] = samples_lens ? camera_.rays_through(x, y, lanes, sampler_.point(on_lens, group))
                                 : camera_.rays_through(x, y, lanes);
      counts.eye += count(lanes);
    }
  }

  void find_hits() {
    Whitted::Level& level = whitted_.eye_level();
    if (find_hits_by_zbuffer) return find_hits_by_zbuffer(level.rays);
    intersector_.find_closest(level.rays, pixels.groups, built_.item_buffer(), level.instances);
  }

  void add_surfaces() {
    const Whitted::Level& level = whitted_.eye_level();
    for (GroupSet left = pixels.groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const Mask hit = ~equal(level.rays[group].hit, kNoRef);
      if (!any(hit)) continue;
      sums.alpha[group] =
          sums.alpha[group] + select(hit, 1.0F - whitted_.background_fraction(group), 0.0F);
      sums.normal[group] = sums.normal[group] + select(hit, level.hits[group].normal, all3(0.0F));
      sums.albedo[group] = sums.albedo[group] + select(hit, level.hits[group].colour, all3(0.0F));
    }
  }

  Sampler sampler_;
  SceneIntersector intersector_;
  Whitted whitted_;
  KernelCamera camera_;
  std::unique_ptr<Accelerator> accelerator_;
  const SceneInView& built_;
  const RenderParams& params_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
