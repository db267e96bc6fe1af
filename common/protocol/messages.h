#pragma once

#include <variant>
#include <vector>

#include "common/base/error.h"
#include "common/image/encoding.h"
#include "common/protocol/timings.h"

// The messages between ranks, in the order in which they are sent:
//
//                    master                         worker              another rank
//   once               | ==== Scene (broadcast) ====> | (leaders only)       |
//                      |                              |                      |
//   for each batch     | ---- Batch ----------------> |                      |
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
// the master. A worker may send a Failure or a StopSignal at any time. Heartbeats have their own
// tag.
namespace mpitrace {

// The master sends Batch and the following messages.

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

// Workers send Failure and the following messages to the master.

struct Ready {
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
  // The master sees from this count whether a block is already on its way.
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
  ResourceUsage usage;
};

using Message = std::variant<Batch, Block, Stop, Exit, StripPart, Ready, WorkRequest, FinishedStrip,
                             StopSignal, Failure, FinalReport>;

// `rank` is the destination of an outgoing message, or the sender of an incoming one.
struct RoutedMessage {
  int rank = 0;
  Message message;
};

}  // namespace mpitrace
