#pragma once

#include <variant>
#include <vector>

#include "common/base/error.h"
#include "common/image/encoding.h"
#include "common/protocol/timings.h"

// After the scene's broadcast, for each picture: Job and Ready; then Block, Want, Piece and
// Finished until it is whole. Stop may come at any time. A worker answers Farewell, and exits on
// Leave.
namespace mpitrace {

// From the master.

struct Block {
  Rect rect;
  // Pieces of a strip go together only if they are of the same attempt.
  int attempt = 0;
  // The ranks on which the first and the last of its strips meet, if it has only part of them.
  int first_collector = 0;
  int last_collector = 0;
  // On the clock of the timeline.
  double dealt_s = 0;
  // The end is far. The rank asks for more when halfway through, so the master need not hurry.
  bool leisurely = false;
};

struct Stop {};

struct Leave {
  ExitStatus status = ExitStatus::kSuccess;
  // False if a rank is lost, so that nothing may wait for all.
  bool together = true;
};

// Between the ranks that render.

struct Piece {
  // Indexes Scene::cameras, as in the two other messages that can outlast their picture.
  int camera = 0;
  int attempt = 0;
  PixelRows pixels;
  Work work;
};

// To the master.

struct Ready {
  Equipment equipment;
  double build_s = 0;
};

// Since a rank last asked. Times are summed over its threads.
struct Traced {
  std::int64_t pixels = 0;
  double seconds = 0;
  Rect last_patch{};
  double last_patch_s = 0;
};

// Asks for one more block. A rank has one such request at a time, but may repeat it once idle.
struct Want {
  int camera = 0;
  int blocks_received = 0;
  bool idle = false;
  Traced traced{};
};

struct Finished {
  int camera = 0;
  Strip strip;
  Work work;
};

// The worker has had a signal to stop.
struct Signalled {
  int number = 0;
};

struct Farewell {
  Usage usage;
};

using Message = std::variant<Job, Block, Stop, Leave, Piece, Ready, Want, Finished, Signalled,
                             Failure, Farewell>;

struct Addressed {
  int rank = 0;
  Message message;
};

}  // namespace mpitrace
