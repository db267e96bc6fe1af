#include "master/schedule/schedule.h"

#include <algorithm>

namespace mpitrace {
namespace {

// The kernel's packets are this high; thinner blocks trace more slowly.
constexpr int kEfficientRows = 8;
constexpr int kMostDefaultRows = 64;
constexpr int kFewestBlocksEach = 4;
// A block takes this share of a rank's part of what is left.
constexpr int kSharesOfTheRest = 8;
// Keeps a block's message far below 2 GiB.
constexpr int kMostBlockPixels = 1 << 24;
constexpr int kPixelsThatOccupyAThread = 8192;

// Two, or more where its threads would run out of pixels.
int blocks_to_hold(const Renderers& rank, int block_pixels) {
  return std::max(2, rank.threads * kPixelsThatOccupyAThread / block_pixels);
}

}  // namespace

Schedule::Schedule(Resolution size, int block_rows, int alignment,
                   const std::vector<Renderers>& ranks)
    : height_(size.height),
      alignment_(alignment),
      rank_count_(static_cast<int>(ranks.size())),
      least_rows_(std::min(block_rows, kMostBlockPixels / size.width)),
      most_rows_(least_rows_) {
  if (block_rows == 0) {
    least_rows_ = std::max(kEfficientRows, alignment);
    while (least_rows_ > 1 && height_ / least_rows_ < kFewestBlocksEach * rank_count_)
      least_rows_ /= 2;
    most_rows_ = kMostDefaultRows;
  }
  for (int round = 0; std::ssize(wanting_) < height_; ++round) {
    const std::size_t before = wanting_.size();
    for (const Renderers& rank : ranks) {
      if (round < blocks_to_hold(rank, least_rows_ * size.width)) wanting_.push_back(rank.rank);
    }
    if (wanting_.size() == before) break;
  }
}

std::optional<Deal> Schedule::deal() {
  const int left = height_ - rows_dealt_;
  if (left == 0 || wanting_.empty()) return std::nullopt;
  const int share = left / (kSharesOfTheRest * rank_count_);
  const int wanted = std::clamp(share, least_rows_, most_rows_) / least_rows_ * least_rows_;
  const Rows rows{rows_dealt_, std::min(wanted, left)};
  rows_dealt_ = rows.end();

  const bool whole_strips =
      rows.first % alignment_ == 0 && (rows.end() % alignment_ == 0 || rows.end() == height_);
  const Deal next{wanting_.front(), {rows, whole_strips}};
  wanting_.pop_front();
  return next;
}

void Schedule::finished(int rank, Rows rows) {
  rows_finished_ += rows.count;
  wanting_.push_back(rank);
}

}  // namespace mpitrace
