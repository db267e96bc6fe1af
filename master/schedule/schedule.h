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

struct Deal {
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

  void want(int rank, const Want& want);

  // Empty when no rank can be given anything now.
  std::optional<Deal> deal(double now);

  // Returns false if that strip has come before.
  bool store(int strip);

  // Its share goes to the others. It is served again if it asks again.
  void lose(int rank);
  // A rank that starts to render late.
  void enlist(RankThreads rank);

  // How long a request may wait before its rank could run dry.
  double leisure() const { return common_.empty() ? 0 : leisure_; }
  double share_stored() const {
    return 1 - static_cast<double>(missing_) / static_cast<double>(strips_.size());
  }
  bool is_done() const { return missing_ == 0; }

 private:
  // Whole rows, or the rest of one strip's columns.
  using Lots = std::deque<Rect>;

  struct Hand {
    int threads = 1;
    int blocks_dealt = 0;
    bool wants = false;
    bool idle = false;
    // Under the static and cyclic schedules.
    Lots own;
  };

  struct StripState {
    bool stored = false;
    int attempt = 0;
    int collector = -1;
    std::int64_t undealt_pixels = 0;
    // When it should have come, once it is all dealt.
    double due = 0;

    bool is_awaited() const { return !stored && undealt_pixels <= 0; }
  };

  void divide_among(const std::vector<RankThreads>& ranks);
  std::int64_t block_pixels(const Hand& hand, std::int64_t share) const;
  Rect cut(Lots& lots, std::int64_t pixels, int fixed_rows) const;
  std::optional<Deal> deal_fresh(double now);
  std::optional<Deal> deal_again(double now);
  bool queue_overdue_strip(double now);
  // Begins the strip's next attempt, and returns what is to be dealt.
  Rect start_over(int strip);
  Deal hand_out(int rank, const Rect& rect, double now);

  StripLayout layout_;
  SchedulePlan plan_;
  std::vector<StripState> strips_;
  int missing_ = 0;
  // All before it are stored.
  int first_missing_ = 0;
  std::unordered_map<int, Hand> hands_;
  int threads_ = 0;

  Lots common_;
  std::int64_t common_pixels_ = 0;
  std::int64_t first_pixels_ = 0;
  Lots again_;
  // In the order in which they asked. Entries that no longer hold are passed over.
  std::deque<int> wanting_;
  std::deque<int> idle_;

  PixelCosts costs_;
  double leisure_ = 0;
  bool deals_again_;
  double next_search_ = 0;
};

}  // namespace mpitrace
