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

// The tasks that cover the same few rows of a block. They share a pixel buffer, which is encoded or
// sent when the last has finished.
struct TaskGroup {
  Block block;
  // This counts the rank's blocks, from 0.
  int block_number = 0;
  Rect rect;
  PixelRows pixels;
  WorkLog work;
  int columns_started = 0;
  int columns_finished = 0;
};

// Cuts a rank's blocks into tasks for its threads, and decides when to ask the master for more. It
// asks late, so that no block waits here while another rank has none. It has no lock of its own.
class WorkQueue {
 public:
  struct Task {
    std::shared_ptr<TaskGroup> task_group;
    Rect rect;
  };

  // `is_dealer` says that this rank deals the batch's blocks too.
  WorkQueue(const Batch& batch, int threads, bool is_dealer = false)
      : batch_id_(batch.id),
        strips_(batch.strips),
        threads_(threads),
        is_dealer_(is_dealer),
        dealer_renders_(batch.writer_renders) {}

  void add(const Block& block) {
    last_block_ = block;
    const int group_rows = is_dealer_ && is_too_long(kPacket)
                               ? kGroupSide
                               : std::max(kEfficientRows, strips_.strip_rows);
    const Rect& rect = block.rect;
    for (int y = rect.rows.first - rect.rows.first % std::min(group_rows, strips_.strip_rows);
         y < rect.rows.end(); y += group_rows) {
      const Rect rows{rect.left, rect.width, overlap({y, group_rows}, rect.rows)};
      task_groups_.push_back(std::make_shared<TaskGroup>(TaskGroup{block, blocks_, rows, {}, {}}));
    }
    ++blocks_;
    waiting_pixels_ += rect.pixels();
    request_ = Request::kNone;
  }

  // Returns the rank that gets the requests.
  int dealer() const { return last_block_.dealer; }
  bool empty() const { return task_groups_.empty(); }

  // Takes the next task from a queue that is not empty. A `brief` task is for a thread whose
  // messages other ranks wait for, so it is smaller where pixels are expensive.
  Task start(bool brief) {
    std::shared_ptr<TaskGroup> task_group = task_groups_.front();
    const Rect& rect = task_group->rect;
    constexpr int kBriefShare = 4;
    std::int64_t pixels = task_pixels();
    if (brief && pixel_s() * task_pixels() > kReplySeconds) pixels /= kBriefShare;
    while (is_dealer_ && pixels > kGroupSide * rect.rows.count && is_too_long(pixels)) pixels /= 2;
    // The task ends where the reserve begins, so that the request goes out on time.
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
    // The cost of a pixel is an exponential moving average.
    constexpr double kDecay = 0.75;
    recent_s_ = recent_s_ * kDecay + seconds;
    recent_pixels_ = recent_pixels_ * kDecay + static_cast<double>(task.pixels());
    traced_ = {traced_.pixels + task.pixels(), traced_.seconds + seconds, task, seconds};
    --running_;
  }

  std::optional<WorkRequest> next_request() {
    // The queue starts out idle and silent, since the master sends the first block unasked.
    if (request_ == Request::kIdle) return std::nullopt;
    const bool idle = empty() && running_ == 0;
    if (!idle && (request_ == Request::kMade || !runs_low())) return std::nullopt;
    request_ = idle ? Request::kIdle : Request::kMade;
    return WorkRequest{batch_id_, last_block_.number, idle, std::exchange(traced_, {})};
  }

 private:
  // A master that is sleeping or rendering takes about this many seconds to answer.
  static constexpr double kReplySeconds = 2 * IdleWait::kLongestSleep;

  static constexpr int kPacket = 64;

  // This says what the master has been told since the last block came: nothing, that the rank runs
  // low, or that it is idle.
  enum class Request : std::uint8_t { kNone, kMade, kIdle };

  double reply_s() const { return std::max(kReplySeconds, last_block_.reply_s); }

  // Returns whether a lone thread's task of so many pixels might keep other ranks waiting too long.
  bool is_too_long(std::int64_t pixels) const {
    return threads_ == 1 && pixels > last_block_.longest_task;
  }

  // Returns the seconds that a pixel has cost lately, or 0 before the first task has finished.
  double pixel_s() const { return recent_pixels_ == 0 ? 0 : recent_s_ / recent_pixels_; }

  // Messages wait while a task is traced, so expensive pixels make smaller tasks, of about a tile.
  int task_pixels() const {
    constexpr double kLongestTask = 1e-3;
    constexpr int kMinPixels = 512;
    constexpr int kMaxPixels = 2048;
    return pixel_s() > 0 && pixel_s() * kMaxPixels < kLongestTask ? kMaxPixels : kMinPixels;
  }

  // Returns the pixels that each thread should still have when the rank asks. A lone thread with
  // very expensive pixels keeps only a packet's worth, or what lasts until the reply: a whole task
  // would commit it to the next block too early.
  int reserve() const {
    // A dealer that renders answers only between its own tasks.
    const bool may_ask_late = dealer_renders_ ? is_too_long(task_pixels()) : threads_ == 1;
    if (!may_ask_late || pixel_s() * kPacket <= kReplySeconds / 2) return task_pixels();
    return static_cast<int>(
        std::clamp<double>(last_block_.reply_s / pixel_s(), kPacket, task_pixels()));
  }

  bool runs_low() const {
    constexpr int kMaxBlocksAhead = 4;
    const double pixels_each = static_cast<double>(waiting_pixels_) / threads_;
    if (pixels_each <= reserve()) return true;
    const Block& last = task_groups_.back()->block;
    if (last.low_priority && 2 * waiting_pixels_ <= last.rect.pixels()) return true;
    // Cheap work could run out before the master answers, so the rank asks a few blocks ahead.
    return pixel_s() > 0 && pixels_each * pixel_s() < reply_s() &&
           blocks_ - task_groups_.front()->block_number < kMaxBlocksAhead;
  }

  int batch_id_;
  StripLayout strips_;
  int threads_;
  bool is_dealer_;
  bool dealer_renders_;
  std::deque<std::shared_ptr<TaskGroup>> task_groups_;
  std::int64_t waiting_pixels_ = 0;
  int running_ = 0;
  int blocks_ = 0;
  Block last_block_;
  Request request_ = Request::kIdle;
  TraceStats traced_;
  double recent_s_ = 0;
  double recent_pixels_ = 0;
};

}  // namespace mpitrace
