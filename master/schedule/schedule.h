#pragma once

#include <deque>
#include <map>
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

// Decides which rank renders which block. It uses no MPI and no clock: times are seconds from any
// origin.
//
// The dynamic schedule is a form of guided self-scheduling (Polychronopoulos and Kuck 1987): blocks
// shrink towards the end, from many rows down to a few columns of one strip. Stragglers are
// re-executed speculatively: an overdue strip is assigned again to idle ranks, and the first copy
// to arrive counts.
class Schedule {
 public:
  // `stored` says which strips need no rendering. Every rank starts with a pending request.
  Schedule(StripLayout layout, SchedulePlan plan, const std::vector<RankThreads>& ranks,
           const std::vector<bool>& stored);

  void note_request(int rank, const WorkRequest& request);

  // Returns the next assignment, or nothing if no rank can be given a block now.
  std::optional<BlockAssignment> assign(double now);

  // Marks the strip as stored. Returns false if it was stored already.
  bool store(int strip);

  // Hands a lost rank's work to the other ranks. The rank gets blocks again if it asks again.
  void lose(int rank);
  // Adds a rank that starts to render late.
  void add_rank(RankThreads rank);
  // Says that the rank deals its blocks on to these ranks, which then assemble its strips too.
  void set_members(int rank, std::vector<int> members) {
    workers_.at(rank).members = std::move(members);
  }

  // Returns how many seconds the master may leave a request unread without starving its rank.
  double max_delay() const { return shared_queue_.empty() ? 0 : max_delay_; }
  double fraction_stored() const {
    return 1 - static_cast<double>(missing_) / static_cast<double>(stored_.size());
  }
  bool is_done() const { return missing_ == 0; }

 private:
  // Each rectangle is either full-width rows or the remaining columns of one strip.
  using RectQueue = std::deque<Rect>;

  struct WorkerState {
    int threads = 1;
    int blocks_assigned = 0;
    // A rank requests a block before it runs out of work, and is idle once it has run out.
    bool requesting = false;
    bool idle = false;
    // The rank's fixed share, under the static and cyclic schedules.
    RectQueue own;
    std::vector<int> members{};
  };

  struct StripState {
    int attempt = 0;
    // The first rank to get a part of the strip in this attempt, or -1.
    int assembler = -1;
    std::int64_t unassigned_pixels = 0;
    // The time after which the strip is overdue, once all its pixels are assigned.
    double due = 0;
  };

  StripState& state_of(int strip);
  // Returns whether all the strip's pixels are assigned, and it has not arrived.
  bool is_awaited(int strip, const StripState& state) const {
    return !stored_[strip] && state.unassigned_pixels <= 0;
  }
  void queue_strip(int strip);
  void divide_among(const std::vector<RankThreads>& ranks);
  // Returns the size of the worker's next block: `pixels_per_thread` for each of its threads,
  // within the limits on a block's duration and height.
  std::int64_t block_pixels(const WorkerState& worker, std::int64_t pixels_per_thread) const;
  // Estimates how long the whole batch takes.
  double batch_s() const { return costs_.total_s(shared_pixels_) / threads_; }
  // Returns the most pixels that the worker should get from the front of `next`, since one long
  // block would keep the other ranks waiting at the end.
  std::int64_t most_pixels(const WorkerState& worker, const Rect& next) const;
  int longest_task() const;
  // Takes the worker's next block from the front of the queue, or up to `fixed_rows` rows if that
  // is positive.
  Rect cut(RectQueue& queue, const WorkerState& worker, std::int64_t pixels_per_thread,
           int fixed_rows) const;
  std::optional<BlockAssignment> assign_new(double now);
  std::optional<BlockAssignment> reassign(double now);
  bool queue_overdue_strip(double now);
  // Begins the strip's next attempt, and returns the rectangle to assign.
  Rect begin_next_attempt(int strip);
  BlockAssignment assign_to(int rank, const Rect& rect, double now);

  StripLayout layout_;
  SchedulePlan plan_;
  std::vector<bool> stored_;
  // Only strips that are under way have an entry, since an animation may have millions.
  std::map<int, StripState> under_way_;
  int missing_ = 0;
  std::unordered_map<int, WorkerState> workers_;
  int threads_ = 0;

  // The unassigned work that any rank may take.
  RectQueue shared_queue_;
  std::int64_t shared_pixels_ = 0;
  std::int64_t initial_pixels_ = 0;
  // The unassigned rest of the one overdue strip that is being assigned again.
  RectQueue overdue_queue_;
  // These hold ranks in the order in which they asked. Stale entries are skipped.
  std::deque<int> requesting_;
  std::deque<int> idle_;

  PixelCosts costs_;
  double max_delay_ = 0;
  // The static and cyclic schedules reassign strips only once a rank has been lost.
  bool may_reassign_;
  // The time before which queue_overdue_strip() does not search again.
  double next_search_ = 0;
};

}  // namespace mpitrace
