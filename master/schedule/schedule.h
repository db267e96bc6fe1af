#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "common/image/strip_layout.h"
#include "common/protocol/messages.h"
#include "master/schedule/pixel_costs.h"
#include "master/schedule/plan.h"

namespace mpitrace {

struct BlockAssignment {
  int rank = 0;
  Block block;
};

// Who renders what. It knows no MPI and no clock: times are seconds from any moment.
//
// Dynamic blocks shrink toward the end, from many rows down to some columns of one strip. Strips
// that are overdue are dealt again to ranks with nothing to do, and the first copy to come counts.
class Schedule {
 public:
  // `stored` says which strips need no rendering. Every rank starts out wanting a block.
  Schedule(StripLayout strips, SchedulePlan plan, const std::vector<RankThreads>& ranks,
           const std::vector<bool>& stored);

  void note_request(int rank, const WorkRequest& request);

  // Empty when no rank can be given anything now.
  std::optional<BlockAssignment> assign(double now);

  // Returns false if that strip has come before.
  bool store(int strip);

  // Its share goes to the others. It is served again if it asks again.
  void lose(int rank);
  // A rank that starts to render late.
  void add_rank(RankThreads rank);

  // How long a request may wait before its rank could run dry.
  double max_delay() const { return common_.empty() ? 0 : max_delay_; }
  double share_stored() const {
    return 1 - static_cast<double>(missing_) / static_cast<double>(strips_.size());
  }
  bool is_done() const { return missing_ == 0; }

 private:
  // Whole rows, or the rest of one strip's columns.
  using RectQueue = std::deque<Rect>;

  struct WorkerState {
    int threads = 1;
    int blocks_assigned = 0;
    bool wants = false;
    bool idle = false;
    // Under the static and cyclic schedules.
    RectQueue own;
  };

  struct StripState {
    bool stored = false;
    int attempt = 0;
    int assembler = -1;
    std::int64_t unassigned_pixels = 0;
    // When it should have come, once it is all dealt.
    double due = 0;

    bool is_awaited() const { return !stored && unassigned_pixels <= 0; }
  };

  void divide_among(const std::vector<RankThreads>& ranks);
  std::int64_t block_pixels(const WorkerState& worker, std::int64_t share) const;
  Rect cut(RectQueue& queue, std::int64_t pixels, int fixed_rows) const;
  std::optional<BlockAssignment> assign_new(double now);
  std::optional<BlockAssignment> reassign(double now);
  bool queue_overdue_strip(double now);
  // Begins the strip's next attempt, and returns what is to be dealt.
  Rect start_over(int strip);
  BlockAssignment assign_to(int rank, const Rect& rect, double now);

  StripLayout layout_;
  SchedulePlan plan_;
  std::vector<StripState> strips_;
  int missing_ = 0;
  // All before it are stored.
  int first_missing_ = 0;
  std::unordered_map<int, WorkerState> workers_;
  int threads_ = 0;

  RectQueue common_;
  std::int64_t common_pixels_ = 0;
  std::int64_t first_pixels_ = 0;
  RectQueue reassigning_;
  // In the order in which they asked. Entries that no longer hold are passed over.
  std::deque<int> requesting_;
  std::deque<int> idle_;

  PixelCosts costs_;
  double max_delay_ = 0;
  bool reassigns_;
  double next_search_ = 0;
};

}  // namespace mpitrace
