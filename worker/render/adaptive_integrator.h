#pragma once

#include <numeric>
#include <vector>

#include "common/image/pixel_rows.h"
#include "worker/render/integrator.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Samples in rounds that each double the count, and gathers the pixels that are still uneven into
// full tiles. A pixel is judged by its own samples and by its four corners, which find any edge
// that crosses it; so it does not depend on where the rectangle ends. One for each thread.
class AdaptiveIntegrator {
 public:
  AdaptiveIntegrator(Integrator& integrator, const RenderParams& params)
      : integrator_(integrator), params_(params) {}

  static int first_round(int samples) {
    return std::max(2, static_cast<int>(std::bit_floor(static_cast<unsigned>(samples)) / 8));
  }
  static bool serves(const Sampling& sampling) {
    return sampling.adaptive > 0 && sampling.samples > first_round(sampling.samples);
  }

  // Writes the channels that are means. The rectangle should be a few rows high.
  void render(const Rect& rect, PixelRows& out, RayCounts& counts) {
    probe_corners(rect, counts);
    const int most = params_.sampling.samples;
    open_.resize(pixels_.size());
    std::iota(open_.begin(), open_.end(), 0);
    for (int taken = 0, goal = first_round(most); !open_.empty();
         taken = std::exchange(goal, std::min(2 * goal, most))) {
      sample(taken, goal, counts);
      const float allowed = params_.sampling.adaptive * std::sqrt(static_cast<float>(goal));
      std::erase_if(open_, [&](int index) {
        const Pixel& pixel = pixels_[index];
        if (goal < most && pixel.range() >= allowed) return false;
        write(pixel, 1 / static_cast<float>(goal), out);
        return true;
      });
    }
  }

 private:
  static constexpr std::size_t kTilePixels = kTileGroups * kLanes;
  // Colour and alpha.
  static constexpr int kJudged = 4;
  // Those, then the normal and the albedo.
  static constexpr int kSummed = kJudged + 6;

  struct Pixel {
    int x, y;
    std::array<float, kSummed> sums{};
    // Of its values, each capped at 1.
    std::array<float, kJudged> least{1, 1, 1, 1};
    std::array<float, kJudged> most{};

    void widen(int channel, float low, float high) {
      least[channel] = std::min(least[channel], low);
      most[channel] = std::max(most[channel], high);
    }
    float range() const {
      return std::max(
          {most[0] - least[0], most[1] - least[1], most[2] - least[2], most[3] - least[3]});
    }
  };

  // Column by column, which keeps a packet's pixels together.
  void list_pixels(const Rect& rect) {
    pixels_.clear();
    for (int x = rect.left; x < rect.left + rect.width; ++x) {
      for (int y = rect.rows.first; y < rect.rows.end(); ++y) pixels_.push_back({x, y});
    }
  }

  // Leaves the rectangle's pixels in pixels_.
  void probe_corners(const Rect& rect, RayCounts& counts) {
    const int rows = rect.rows.count + 1;
    list_pixels({rect.left, rect.width + 1, {rect.rows.first, rows}});
    open_.resize(pixels_.size());
    std::iota(open_.begin(), open_.end(), 0);
    sample(Integrator::kCorner, Integrator::kCorner + 1, counts);
    corners_.swap(pixels_);
    list_pixels(rect);
    for (Pixel& pixel : pixels_) {
      const int first = (pixel.x - rect.left) * rows + (pixel.y - rect.rows.first);
      for (const int corner : {first, first + 1, first + rows, first + rows + 1}) {
        for (int i = 0; i < kJudged; ++i)
          pixel.widen(i, corners_[corner].least[i], corners_[corner].most[i]);
      }
    }
  }

  void sample(int first, int end, RayCounts& counts) {
    for (std::size_t start = 0; start < open_.size(); start += kTilePixels) {
      const std::span<const int> chosen(&open_[start], std::min(kTilePixels, open_.size() - start));
      fill_tile(chosen);
      for (int sample = first; sample < end; ++sample) take(sample, counts);
      for (unsigned i = 0; i < chosen.size(); ++i)
        collect(i / kLanes, i % kLanes, static_cast<float>(end - first), pixels_[chosen[i]]);
    }
  }

  void fill_tile(std::span<const int> chosen) {
    TilePixels& pixels = integrator_.pixels;
    pixels.groups = 0;
    for (unsigned group = 0; group * kLanes < chosen.size(); ++group) {
      const auto count =
          static_cast<int>(std::min<std::size_t>(kLanes, chosen.size() - group * kLanes));
      for (int lane = 0; lane < kLanes; ++lane) {
        const Pixel& pixel = pixels_[chosen[group * kLanes + std::min(lane, count - 1)]];
        set_lane(pixels.x[group], lane, static_cast<float>(pixel.x));
        set_lane(pixels.y[group], lane, static_cast<float>(pixel.y));
      }
      pixels.lanes[group] = first_lanes(count);
      pixels.groups |= GroupSet{1} << group;
      least_[group] = all3(1.0F);
      most_[group] = all3(0.0F);
    }
    integrator_.start_tile();
  }

  void take(int sample, RayCounts& counts) {
    const GroupSet groups = integrator_.pixels.groups;
    for (GroupSet left = groups; left != 0;) colours_[take_lowest_bit(left)] = all3(0.0F);
    integrator_.take(sample, colours_, counts);
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      integrator_.sums.colour[group] = integrator_.sums.colour[group] + colours_[group];
      least_[group] = min(least_[group], colours_[group]);
      most_[group] = max(most_[group], min(colours_[group], all3(1.0F)));
    }
  }

  void collect(unsigned group, unsigned lane, float samples, Pixel& pixel) const {
    const auto in_lane = [&](const Float3& values) {
      return std::array{get_lane(values.x, lane), get_lane(values.y, lane),
                        get_lane(values.z, lane)};
    };
    const SampleSums& sums = integrator_.sums;
    for (int i = 0; i < kColourChannels; ++i) {
      pixel.sums[i] += in_lane(sums.colour[group])[i];
      pixel.widen(i, in_lane(least_[group])[i], in_lane(most_[group])[i]);
      pixel.sums[kJudged + i] += in_lane(sums.normal[group])[i];
      pixel.sums[kJudged + 3 + i] += in_lane(sums.albedo[group])[i];
    }
    if (!params_.channels.has(Aov::kAlpha)) return;
    const float covered = get_lane(sums.alpha[group], lane);
    pixel.sums[kColourChannels] += covered;
    pixel.widen(kColourChannels, covered == samples ? 1 : 0, covered > 0 ? 1 : 0);
  }

  void write(const Pixel& pixel, float share, PixelRows& out) const {
    const auto put = [&](int first_channel, int first_sum, int count) {
      for (int i = 0; i < count; ++i)
        out.at(pixel.x, pixel.y, first_channel + i) = pixel.sums[first_sum + i] * share;
    };
    const Channels channels = params_.channels;
    put(0, 0, channels.display_count());
    if (channels.has(Aov::kNormal)) put(channels.first(Aov::kNormal), kJudged, 3);
    if (channels.has(Aov::kAlbedo)) put(channels.first(Aov::kAlbedo), kJudged + 3, 3);
  }

  Tile<Float3> colours_;
  Tile<Float3> least_;
  Tile<Float3> most_;
  Integrator& integrator_;
  const RenderParams& params_;
  std::vector<Pixel> pixels_;
  std::vector<Pixel> corners_;
  // Indices of the spots that need more samples.
  std::vector<int> open_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
