#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "common/protocol/messages.h"

namespace mpitrace {

// The second level of a two-level schedule. A team's leader takes large blocks of one batch from
// the master, to which the team is one rank with many threads, and deals them on in small ones.
// Pixels do not pass through the leader.
class BlockRelay {
 public:
  // `members` are the ranks that render, and `leader` is this rank, which may be one of them.
  BlockRelay(const Batch& batch, int leader, const std::vector<RankThreads>& members);

  void take(const Block& block);
  void take(int rank, const WorkRequest& request);

  // Returns a Block for a member, or a WorkRequest for the master.
  std::optional<RoutedMessage> next_message();

 private:
  struct Member {
    int threads = 1;
    int blocks = 0;
    bool requesting = true;
    bool idle = true;
  };

  // What is left of one strip of a block from the master.
  struct StripRest {
    Block block;
    std::int64_t pixels_per_thread = 0;
  };

  enum class Request : std::uint8_t { kNone, kMade, kIdle };

  Block cut(int rank);

  int batch_id_;
  StripLayout strips_;
  int leader_;
  std::map<int, Member> members_;
  int threads_ = 0;
  int idle_members_ = 0;
  // This holds the members in the order in which they asked.
  std::deque<int> requesting_;

  std::deque<StripRest> queue_;
  std::int64_t waiting_pixels_ = 0;
  Block last_block_;
  // This says what the master has been told since its last block. The first one comes unasked.
  Request request_ = Request::kIdle;
  TraceStats traced_;
};

}  // namespace mpitrace
