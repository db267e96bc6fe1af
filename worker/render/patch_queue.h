#pragma once

#include <algorithm>
#include <bit>
#include <deque>
#include <memory>
#include <optional>

#include "common/base/time.h"
#include "common/image/strip_layout.h"
#include "common/protocol/messages.h"

namespace mpitrace {

// A few rows of a block, which are traced together and passed on together.
struct Band {
  Block block;
  // Counts the rank's blocks, from 0.
  int block_number = 0;
  Rect rect;
  PixelRows pixels;
  Work work;
  int columns_started = 0;
  int columns_finished = 0;
};

// Cuts a rank's blocks into bands, and those into patches for its threads. It also knows when to
// ask for more: late, so that no block waits here while another rank has none.
class PatchQueue {
 public:
  struct Patch {
    std::shared_ptr<Band> band;
    Rect rect;
  };

  PatchQueue(const Job& job, int threads)
      : strips_(job.strips),
        threads_(threads),
        may_ask_late_(threads == 1 && !job.master_renders) {}

  void add(const Block& block) {
    const int band_rows = std::max(kEfficientRows, strips_.rows);
    const Rect& rect = block.rect;
    for (int y = rect.rows.first - rect.rows.first % strips_.rows; y < rect.rows.end();
         y += band_rows) {
      const Rect band{rect.left, rect.width, overlap({y, band_rows}, rect.rows)};
      bands_.push_back(std::make_shared<Band>(Band{block, blocks_, band, {}, {}}));
    }
    ++blocks_;
    waiting_pixels_ += rect.pixels();
    request_ = Request::kNone;
  }

  bool empty() const { return bands_.empty(); }

  // Others wait for a `brief` one, so it is cut shorter if its pixels are dear.
  Patch start(bool brief) {
    std::shared_ptr<Band> band = bands_.front();
    const Rect& rect = band->rect;
    constexpr int kBriefShare = 4;
    std::int64_t pixels = patch_pixels();
    if (brief && pixel_s() * patch_pixels() > kLead) pixels /= kBriefShare;
    if (reserve() < pixels && waiting_pixels_ > reserve())
      pixels = std::min(pixels, waiting_pixels_ - reserve());
    const auto rows = static_cast<int>(std::bit_ceil<unsigned>(rect.rows.count));
    const auto columns = static_cast<int>((pixels + rows - 1) / rows);
    const Rect patch{rect.left + band->columns_started,
                     std::min(columns, rect.width - band->columns_started), rect.rows};
    band->columns_started += patch.width;
    if (band->columns_started == rect.width) bands_.pop_front();
    waiting_pixels_ -= patch.pixels();
    ++running_;
    return {std::move(band), patch};
  }

  void finish(const Rect& patch, double seconds) {
    constexpr double kMemory = 0.75;
    recent_s_ = recent_s_ * kMemory + seconds;
    recent_pixels_ = recent_pixels_ * kMemory + static_cast<double>(patch.pixels());
    traced_ = {traced_.pixels + patch.pixels(), traced_.seconds + seconds, patch, seconds};
    --running_;
  }

  std::optional<Want> next_want(int camera) {
    // The master deals the first block unasked.
    if (request_ == Request::kIdle) return std::nullopt;
    const bool idle = empty() && running_ == 0;
    if (!idle && (request_ == Request::kMade || !runs_low())) return std::nullopt;
    request_ = idle ? Request::kIdle : Request::kMade;
    return Want{camera, blocks_, idle, std::exchange(traced_, {})};
  }

 private:
  // A master that naps or renders takes about this long to answer.
  static constexpr double kLead = 2 * IdleWait::kLongestNap;

  enum class Request : std::uint8_t { kNone, kMade, kIdle };

  double pixel_s() const { return recent_pixels_ == 0 ? 0 : recent_s_ / recent_pixels_; }

  // Messages wait while a patch is traced, so dear pixels make smaller ones, down to a tile.
  int patch_pixels() const {
    constexpr double kLongestPatch = 1e-3;
    constexpr int kFewest = 512;
    constexpr int kMost = 2048;
    return pixel_s() > 0 && pixel_s() * kMost < kLongestPatch ? kMost : kFewest;
  }

  // The pixels that each thread should still have when the rank asks. A lone thread with very dear
  // ones keeps only a packet's worth: a whole patch would bind it to the next block too early.
  int reserve() const {
    constexpr int kPacket = 64;
    return may_ask_late_ && pixel_s() * kPacket > kLead / 2 ? kPacket : patch_pixels();
  }

  bool runs_low() const {
    constexpr int kMostBlocksAhead = 4;
    const double pixels_each = static_cast<double>(waiting_pixels_) / threads_;
    if (pixels_each <= reserve()) return true;
    const Block& last = bands_.back()->block;
    if (last.leisurely && 2 * waiting_pixels_ <= last.rect.pixels()) return true;
    return pixel_s() > 0 && pixels_each * pixel_s() < kLead &&
           blocks_ - bands_.front()->block_number < kMostBlocksAhead;
  }

  StripLayout strips_;
  int threads_;
  // A master that renders answers only between its own patches.
  bool may_ask_late_;
  std::deque<std::shared_ptr<Band>> bands_;
  std::int64_t waiting_pixels_ = 0;
  int running_ = 0;
  int blocks_ = 0;
  Request request_ = Request::kIdle;
  Traced traced_;
  double recent_s_ = 0;
  double recent_pixels_ = 0;
};

}  // namespace mpitrace
