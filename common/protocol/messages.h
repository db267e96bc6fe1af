#pragma once

#include <variant>
#include <vector>

#include "common/base/error.h"
#include "common/image/encoding.h"
#include "common/protocol/timings.h"

// After the scene's broadcast, for each picture: Batch and Ready; then Block, WorkRequest,
// StripPart and Finished until it is whole. Stop may come at any time. A worker answers
// FinalReport, and exits on Leave.
namespace mpitrace {

// From the master.

struct Block {
  Rect rect;
  // Pieces of a strip go together only if they are of the same attempt.
  int attempt = 0;
  // The ranks on which the first and the last of its strips meet, if it has only part of them.
  int first_assembler = 0;
  int last_assembler = 0;
  // On the clock of the timeline.
  double assigned_s = 0;
  // The end is far. The rank asks for more when halfway through, so the master need not hurry.
  bool low_priority = false;
};

struct Stop {};

struct Exit {
  ExitStatus status = ExitStatus::kSuccess;
  // False if a rank is lost, so that nothing may wait for all.
  bool together = true;
};

// Between the ranks that render.

struct StripPart {
  int batch = 0;
  int attempt = 0;
  PixelRows pixels;
  WorkLog work;
};

// To the master.

struct Ready {
  RankConfig config;
  double build_s = 0;
};

// Since a rank last asked. Times are summed over its threads.
struct TraceStats {
  std::int64_t pixels = 0;
  double seconds = 0;
  Rect last_task{};
  double last_task_s = 0;
};

// Asks for one more block. A rank has one such request at a time, but may repeat it once idle.
struct WorkRequest {
  int batch = 0;
  int blocks_received = 0;
  bool idle = false;
  TraceStats traced{};
};

struct FinishedStrip {
  int batch = 0;
  Strip strip;
  WorkLog work;
};

// The worker has had a signal to stop.
struct StopSignal {
  int number = 0;
};

struct FinalReport {
  ResourceUsage usage;
};

using Message = std::variant<Batch, Block, Stop, Exit, StripPart, Ready, WorkRequest, FinishedStrip,
                             StopSignal, Failure, FinalReport>;

struct RoutedMessage {
  int rank = 0;
  Message message;
};

}  // namespace mpitrace
