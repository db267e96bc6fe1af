#pragma once

#include <numeric>
#include <vector>

#include "common/image/pixel_rows.h"
#include "worker/render/integrator.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Samples adaptively, in rounds that each double the sample count, and packs the pixels that have
// not converged into full tiles. Samples at a pixel's four corners reveal a straight edge that
// crosses it. Only those and its own samples judge a pixel, so its value does not depend on where
// the rectangle ends. Each thread has its own.
class AdaptiveIntegrator {
 public:
  AdaptiveIntegrator(Integrator& integrator, const RenderParams& params)
      : integrator_(integrator), params_(params) {}

  static int first_round_samples(int samples) {
    return std::max(2, static_cast<int>(std::bit_floor(static_cast<unsigned>(samples)) / 8));
  }
  static bool applies_to(const Sampling& sampling) {
    return sampling.adaptive > 0 && sampling.samples > first_round_samples(sampling.samples);
  }

  // Writes the channels that are averaged over samples. The rectangle should be a few rows high.
  void render(const Rect& rect, PixelRows& out, RayCounts& counts) {
    sample_corners(rect, counts);
    const int max_samples = params_.sampling.samples;
    unconverged_.resize(pixels_.size());
    std::iota(unconverged_.begin(), unconverged_.end(), 0);
    for (int taken = 0, target = first_round_samples(max_samples); !unconverged_.empty();
         taken = std::exchange(target, std::min(2 * target, max_samples))) {
      sample(taken, target, counts);
      const float allowed = params_.sampling.adaptive * std::sqrt(static_cast<float>(target));
      std::erase_if(unconverged_, [&](int index) {
        const Pixel& pixel = pixels_[index];
        if (target < max_samples && pixel.range() >= allowed) return false;
        write(pixel, 1 / static_cast<float>(target), out);
        return true;
      });
    }
  }

 private:
  static constexpr std::size_t kTilePixels = kTileGroups * kLanes;
  // The colour and alpha channels decide whether a pixel has converged.
  static constexpr int kJudgedChannels = 4;
  // Those channels are summed, followed by the normal and the albedo.
  static constexpr int kSummedChannels = kJudgedChannels + 6;

  struct Pixel {
    int x, y;
    std::array<float, kSummedChannels> sums{};
    // These bound the values of the pixel's samples and corners, each capped at 1.
    std::array<float, kJudgedChannels> lowest{1, 1, 1, 1};
    std::array<float, kJudgedChannels> highest{};

    void widen(int channel, float low, float high) {
      lowest[channel] = std::min(lowest[channel], low);
      highest[channel] = std::max(highest[channel], high);
    }
    float range() const {
      return std::max({highest[0] - lowest[0], highest[1] - lowest[1], highest[2] - lowest[2],
                       highest[3] - lowest[3]});
    }
  };

  // Lists the pixels column by column, which keeps a packet's pixels close together.
  void list_pixels(const Rect& rect) {
    pixels_.clear();
    for (int x = rect.left; x < rect.left + rect.width; ++x) {
      for (int y = rect.rows.first; y < rect.rows.end(); ++y) pixels_.push_back({x, y});
    }
  }

  // Fills pixels_ with the rectangle's pixels, whose ranges start as those of their four corners.
  void sample_corners(const Rect& rect, RayCounts& counts) {
    const int rows = rect.rows.count + 1;
    list_pixels({rect.left, rect.width + 1, {rect.rows.first, rows}});
    unconverged_.resize(pixels_.size());
    std::iota(unconverged_.begin(), unconverged_.end(), 0);
    sample(Integrator::kCorner, Integrator::kCorner + 1, counts);
    corners_.swap(pixels_);
    list_pixels(rect);
    for (Pixel& pixel : pixels_) {
      const int first = (pixel.x - rect.left) * rows + (pixel.y - rect.rows.first);
      for (const int corner : {first, first + 1, first + rows, first + rows + 1}) {
        for (int i = 0; i < kJudgedChannels; ++i)
          pixel.widen(i, corners_[corner].lowest[i], corners_[corner].highest[i]);
      }
    }
  }

  void sample(int first, int end, RayCounts& counts) {
    for (std::size_t start = 0; start < unconverged_.size(); start += kTilePixels) {
      const std::span<const int> chosen(&unconverged_[start],
                                        std::min(kTilePixels, unconverged_.size() - start));
      fill_tile(chosen);
      for (int sample = first; sample < end; ++sample) take_sample(sample, counts);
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
      lowest_[group] = all3(1.0F);
      highest_[group] = all3(0.0F);
    }
    integrator_.start_tile();
  }

  void take_sample(int sample, RayCounts& counts) {
    const GroupSet groups = integrator_.pixels.groups;
    for (GroupSet left = groups; left != 0;) colours_[take_lowest_bit(left)] = all3(0.0F);
    integrator_.take_sample(sample, colours_, counts);
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      integrator_.sums.colour[group] = integrator_.sums.colour[group] + colours_[group];
      lowest_[group] = min(lowest_[group], colours_[group]);
      highest_[group] = max(highest_[group], min(colours_[group], all3(1.0F)));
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
      pixel.widen(i, in_lane(lowest_[group])[i], in_lane(highest_[group])[i]);
      pixel.sums[kJudgedChannels + i] += in_lane(sums.normal[group])[i];
      pixel.sums[kJudgedChannels + 3 + i] += in_lane(sums.albedo[group])[i];
    }
    if (!params_.channels.has(Aov::kAlpha)) return;
    const float covered = get_lane(sums.alpha[group], lane);
    pixel.sums[kColourChannels] += covered;
    // Only alpha's sum is known, so its range is 0 to 1 unless the samples are all 0 or all 1.
    pixel.widen(kColourChannels, covered == samples ? 1 : 0, covered > 0 ? 1 : 0);
  }

  void write(const Pixel& pixel, float weight, PixelRows& out) const {
    const auto put = [&](int first_channel, int first_sum, int count) {
      for (int i = 0; i < count; ++i)
        out.at(pixel.x, pixel.y, first_channel + i) = pixel.sums[first_sum + i] * weight;
    };
    const Channels channels = params_.channels;
    put(0, 0, channels.display_count());
    if (channels.has(Aov::kNormal)) put(channels.first(Aov::kNormal), kJudgedChannels, 3);
    if (channels.has(Aov::kAlbedo)) put(channels.first(Aov::kAlbedo), kJudgedChannels + 3, 3);
  }

  Tile<Float3> colours_;
  Tile<Float3> lowest_;
  Tile<Float3> highest_;
  Integrator& integrator_;
  const RenderParams& params_;
  std::vector<Pixel> pixels_;
  std::vector<Pixel> corners_;
  // These index the entries of pixels_ that need more samples.
  std::vector<int> unconverged_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
