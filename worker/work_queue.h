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
struct TaskGroup {
  Block block;
  // Counts the rank's blocks, from 0.
  int block_number = 0;
  Rect rect;
  PixelRows pixels;
  WorkLog work;
  int columns_started = 0;
  int columns_finished = 0;
};

// Cuts a rank's blocks into bands, and those into patches for its threads. It also knows when to
// ask for more: late, so that no block waits here while another rank has none.
class WorkQueue {
 public:
  struct Task {
    std::shared_ptr<TaskGroup> task_group;
    Rect rect;
  };

  WorkQueue(const Batch& batch, int threads)
      : batch_id_(batch.id),
        strips_(batch.strips),
        threads_(threads),
        may_ask_late_(threads == 1 && !batch.master_renders) {}

  void add(const Block& block) {
    const int group_rows = std::max(kEfficientRows, strips_.rows);
    const Rect& rect = block.rect;
    for (int y = rect.rows.first - rect.rows.first % strips_.rows; y < rect.rows.end();
         y += group_rows) {
      const Rect task_group{rect.left, rect.width, overlap({y, group_rows}, rect.rows)};
      task_groups_.push_back(
          std::make_shared<TaskGroup>(TaskGroup{block, blocks_, task_group, {}, {}}));
    }
    ++blocks_;
    waiting_pixels_ += rect.pixels();
    request_ = Request::kNone;
  }

  bool empty() const { return task_groups_.empty(); }

  // Others wait for a `brief` one, so it is cut shorter if its pixels are dear.
  Task start(bool brief) {
    std::shared_ptr<TaskGroup> task_group = task_groups_.front();
    const Rect& rect = task_group->rect;
    constexpr int kBriefShare = 4;
    std::int64_t pixels = task_pixels();
    if (brief && pixel_s() * task_pixels() > kLead) pixels /= kBriefShare;
    if (reserve() < pixels && waiting_pixels_ > reserve())
      pixels = std::min(pixels, waiting_pixels_ - reserve());
    const auto rows = static_cast<int>(std::bit_ceil<unsigned>(rect.rows.count));
    const auto columns = static_cast<int>((pixels + rows - 1) / rows);
    const Rect task{rect.left + task_group->columns_started,
                    std::min(columns, rect.width - task_group->columns_started), rect.rows};
    task_group->columns_started += task.width;
    if (task_group->columns_started == rect.width) task_groups_.pop_front();
    waiting_pixels_ -= task.pixels();
    ++running_;
    return {std::move(task_group), task};
  }

  void finish(const Rect& task, double seconds) {
    constexpr double kMemory = 0.75;
    recent_s_ = recent_s_ * kMemory + seconds;
    recent_pixels_ = recent_pixels_ * kMemory + static_cast<double>(task.pixels());
    traced_ = {traced_.pixels + task.pixels(), traced_.seconds + seconds, task, seconds};
    --running_;
  }

  std::optional<WorkRequest> next_request() {
    // The master deals the first block unasked.
    if (request_ == Request::kIdle) return std::nullopt;
    const bool idle = empty() && running_ == 0;
    if (!idle && (request_ == Request::kMade || !runs_low())) return std::nullopt;
    request_ = idle ? Request::kIdle : Request::kMade;
    return WorkRequest{batch_id_, blocks_, idle, std::exchange(traced_, {})};
  }

 private:
  // A master that naps or renders takes about this long to answer.
  static constexpr double kLead = 2 * IdleWait::kLongestSleep;

  enum class Request : std::uint8_t { kNone, kMade, kIdle };

  double pixel_s() const { return recent_pixels_ == 0 ? 0 : recent_s_ / recent_pixels_; }

  // Messages wait while a patch is traced, so dear pixels make smaller ones, down to a tile.
  int task_pixels() const {
    constexpr double kLongestTask = 1e-3;
    constexpr int kMin = 512;
    constexpr int kMax = 2048;
    return pixel_s() > 0 && pixel_s() * kMax < kLongestTask ? kMax : kMin;
  }

  // The pixels that each thread should still have when the rank asks. A lone thread with very dear
  // ones keeps only a packet's worth: a whole patch would bind it to the next block too early.
  int reserve() const {
    constexpr int kPacket = 64;
    return may_ask_late_ && pixel_s() * kPacket > kLead / 2 ? kPacket : task_pixels();
  }

  bool runs_low() const {
    constexpr int kMaxBlocksAhead = 4;
    const double pixels_each = static_cast<double>(waiting_pixels_) / threads_;
    if (pixels_each <= reserve()) return true;
    const Block& last = task_groups_.back()->block;
    if (last.low_priority && 2 * waiting_pixels_ <= last.rect.pixels()) return true;
    return pixel_s() > 0 && pixels_each * pixel_s() < kLead &&
           blocks_ - task_groups_.front()->block_number < kMaxBlocksAhead;
  }

  int batch_id_;
  StripLayout strips_;
  int threads_;
  // A master that renders answers only between its own patches.
  bool may_ask_late_;
  std::deque<std::shared_ptr<TaskGroup>> task_groups_;
  std::int64_t waiting_pixels_ = 0;
  int running_ = 0;
  int blocks_ = 0;
  Request request_ = Request::kIdle;
  TraceStats traced_;
  double recent_s_ = 0;
  double recent_pixels_ = 0;
};

}  // namespace mpitrace
