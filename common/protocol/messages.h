#pragma once

#include <variant>
#include <vector>

#include "common/base/error.h"
#include "common/image/encoding.h"
#include "common/protocol/timings.h"

// After the job's broadcast, for each picture: Prepare, Ready, then Block and Rendered until it is
// whole. Stop may come at any time, and a worker's last message is always its Farewell.
namespace mpitrace {

struct Prepare {
  // Indexes Scene::cameras.
  int camera = 0;
};

struct Block {
  Rows rows;
  // False for a block that is only part of a strip, and so cannot be compressed alone.
  bool encode = true;
};

struct Stop {
  ExitStatus status = ExitStatus::kSuccess;
};

using ToWorker = std::variant<Prepare, Block, Stop>;

struct Ready {
  Equipment equipment;
  double build_s = 0;
};

// Holds strips or raw pixels, as Block::encode asked.
struct Rendered {
  Rows rows;
  std::vector<Strip> strips;
  std::vector<PixelRows> pixels;
  Effort effort;
};

struct Farewell {
  Usage usage;
};

using ToMaster = std::variant<Ready, Rendered, Failure, Farewell>;

}  // namespace mpitrace
