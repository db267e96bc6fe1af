#pragma once

#include <limits>
#include <variant>
#include <vector>

#include "common/base/error.h"
#include "common/image/encoding.h"
#include "common/protocol/folder_probe.h"
#include "common/protocol/team.h"
#include "common/protocol/timings.h"

// The messages between ranks, in the order in which they are sent:
//
//                    master                         worker              another rank
//   to form teams      | ---- Probe ----------------> |                      |
//                      | <--- ProbeResult ----------- |                      |
//                      | ---- JoinTeam -------------> |                      |
//                      | <--- Joined ---------------- |                      |
//                      |                              |                      |
//   for each batch     | ---- Batch ----------------> |                      |
//                      | ==== Scene (broadcast) ====> | (one on each node)   |
//                      | <--- Ready ----------------- |                      |
//                    * | ---- Block ----------------> |                      |
//                    * | <--- WorkRequest ----------- |                      |
//                    * |                              | <--- StripPart ----> |
//                    * | <--- FinishedStrip --------- |                      |
//                      |                              |                      |
//   at the end, or     | ---- Stop -----------------> |                      |
//   at any time        | <--- FinalReport ----------- |                      |
//                      | ---- Exit -----------------> |                      |
//
// The lines marked * repeat until every strip is in. The first Block comes unasked, and each later
// one answers a WorkRequest. A StripPart goes to the rank that assembles its strip, which may be
// the master. A worker may send a BatchFailure or a StopSignal at any time. Heartbeats have their
// own tag.
//
// In a team that is dealt pictures, the leader takes the master's part in each batch. In one that
// is dealt blocks, the leader stands between the two for Block and WorkRequest alone.
namespace mpitrace {

// The master sends Probe, JoinTeam, Batch and the following messages.

// Only with more ranks than this does it pay to trace in smaller pieces, which is slower, so that
// none waits for another.
inline constexpr int kFewRanks = 3;

struct Block {
  Rect rect;
  // The parts of a strip are joined only if they belong to the same attempt.
  int attempt = 0;
  // These ranks assemble the block's first and last strip, if the block covers only part of them.
  int first_assembler = 0;
  int last_assembler = 0;
  // This is the master's time when it assigned the block. Ranks set their timelines by it.
  double assigned_s = 0;
  // This is set while much work remains. The rank then asks for more when halfway through the
  // block, so that the master need not answer quickly.
  bool low_priority = false;
  // This rank has dealt the block, and gets the next request.
  int dealer = 0;
  // This counts the dealer's blocks for the receiving rank, from 1.
  int number = 1;
  int batch = 0;
  // A dealer that renders may take this long to answer a request.
  double reply_s = 0;
  // A task of more pixels on the dealer might delay the batch.
  int longest_task = std::numeric_limits<int>::max();
};

// Makes a rank take part in --pack, whose ranks then use collective calls until it is done.
struct JoinPacking {
  std::vector<std::string> arguments;
  std::string part_file;
};

struct Stop {};

struct Exit {
  ExitStatus status = ExitStatus::kSuccess;
  // This says whether the ranks shut down collectively, which they cannot once a rank is lost.
  bool together = true;
};

// The ranks that render send this message to each other.

struct StripPart {
  // This is Batch::id, here and below. A message of an earlier batch is dropped.
  int batch = 0;
  int attempt = 0;
  PixelRows pixels;
  WorkLog work;
};

// Workers send ProbeResult and the following messages to the master.

struct Joined {};

struct BatchFailure {
  int batch = 0;
  Failure failure;
};

struct Ready {
  int batch = 0;
  RankConfig config;
  double build_s = 0;
};

// What a rank has traced since its last request. Times are summed over its threads.
struct TraceStats {
  std::int64_t pixels = 0;
  double seconds = 0;
  Rect last_task{};
  double last_task_s = 0;
};

// Asks for one more block. A rank has one open request at a time, and repeats it once if it runs
// out of work before the answer comes.
struct WorkRequest {
  int batch = 0;
  // This is the last Block::number. The dealer sees from it whether a block is already on its way.
  int blocks_received = 0;
  bool idle = false;
  TraceStats traced{};
};

struct FinishedStrip {
  int batch = 0;
  Strip strip;
  WorkLog work;
};

// Tells the master that this worker has received a stop signal.
struct StopSignal {
  int number = 0;
};

struct FinalReport {
  std::string host;
  ResourceUsage usage;
  // This counts the blocks that a leader has dealt on to this rank.
  std::uint64_t relayed_blocks = 0;
};

using Message =
    std::variant<Probe, JoinTeam, JoinPacking, Batch, Block, Stop, Exit, StripPart, ProbeResult,
                 Joined, BatchFailure, Ready, WorkRequest, FinishedStrip, StopSignal, FinalReport>;

// `rank` is the destination of an outgoing message, or the sender of an incoming one.
struct RoutedMessage {
  int rank = 0;
  Message message;
};

}  // namespace mpitrace
