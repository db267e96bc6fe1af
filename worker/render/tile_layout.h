#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/image/pixel_rows.h"
#include "worker/kernel/lane_moves.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Maps the lanes of a tile to pixels. Groups and packets are as square as `max_height`
// allows, which keeps their rays coherent. A tile's packets lie side by side. Groups are numbered
// down each column of groups, and then across.
class TileLayout {
 public:
  explicit TileLayout(int max_height)
      : group_height_(squarest_height(kLanes, max_height)),
        group_width_(kLanes / group_height_),
        height_(squarest_height(kLanes * kPacketGroups, max_height)),
        groups_down_(height_ / group_height_) {
    std::array<float, kLanes> xs;
    std::array<float, kLanes> ys;
    for (int lane = 0; lane < kLanes; ++lane) {
      const int row = lane / group_width_;
      xs[lane] = static_cast<float>(lane % group_width_);
      ys[lane] = static_cast<float>(row);
    }
    lane_x_ = load(xs.data());
    lane_y_ = load(ys.data());
  }

  int width() const { return kTileGroups * kLanes / height_; }
  int height() const { return height_; }

  // Returns the groups that have any pixel in `rect`, which starts at the tile's corner.
  GroupSet groups_in(const Rect& rect) const { return groups_in_columns(0, rect.width - 1); }

  // Returns the groups that have any pixel in the columns from `first` to `last` inclusive. At
  // least one of those columns must lie in the tile.
  HWY_INLINE GroupSet groups_in_columns(int first, int last) const {
    const int shift = std::countr_zero(static_cast<unsigned>(group_width_));
    const int begin = (std::max(first, 0) >> shift) * groups_down_;
    const int end = std::min(kTileGroups, ((last >> shift) + 1) * groups_down_);
    return ~GroupSet{0} >> (kTileGroups - (end - begin)) << begin;
  }

  // These positions are relative to the tile's top left corner.
  HWY_INLINE int left_of(int group) const {
    return (group >> std::countr_zero(static_cast<unsigned>(groups_down_))) * group_width_;
  }
  HWY_INLINE int top_of(int group) const { return (group & (groups_down_ - 1)) * group_height_; }
  HWY_INLINE Float x_of(int group) const { return lane_x_ + static_cast<float>(left_of(group)); }
  HWY_INLINE Float y_of(int group) const { return lane_y_ + static_cast<float>(top_of(group)); }

  // Copies the values into `out`. `Values` is Float for one channel, or Float3 for three.
  template <class Values>
  void write(const Tile<Values>& values, GroupSet groups, const Rect& rect, int channel,
             PixelRows& out) const {
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const int columns = std::min(group_width_, rect.width - left_of(group));
      float* corner = &out.at(rect.left + left_of(group), rect.rows.first + top_of(group), channel);
      // For the usual shape of group, constant sizes let the compiler unroll the copy.
      if (columns == kUsualWidth && group_width_ == kUsualWidth && group_height_ == kUsualHeight) {
        write_group(values[group], kUsualWidth, kUsualWidth, kUsualHeight, corner, out.width,
                    out.channels);
      } else {
        write_group(values[group], group_width_, columns, group_height_, corner, out.width,
                    out.channels);
      }
    }
  }

 private:
  static constexpr int squarest_height(unsigned pixels, int max_height) {
    const int square = 1 << (std::countr_zero(pixels) / 2);
    return std::min(square, static_cast<int>(std::bit_floor(static_cast<unsigned>(max_height))));
  }

  static constexpr int kUsualHeight = 1 << (std::countr_zero(static_cast<unsigned>(kLanes)) / 2);
  static constexpr int kUsualWidth = kLanes / kUsualHeight;

  template <class Values>
  HWY_INLINE static void write_group(const Values& values, std::size_t stride, std::size_t columns,
                                     std::size_t rows, float* corner, std::size_t out_width,
                                     std::size_t out_channels) {
    const auto* lanes = reinterpret_cast<const std::byte*>(&values);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t channel = 0; channel < sizeof values / (kLanes * sizeof *corner);
           ++channel) {
        std::memcpy(corner + (row * out_channels + channel) * out_width,
                    lanes + (channel * kLanes + row * stride) * sizeof(float),
                    columns * sizeof(float));
      }
    }
  }

  Float lane_x_;
  Float lane_y_;
  int group_height_;
  int group_width_;
  int height_;
  int groups_down_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
