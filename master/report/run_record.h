#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/protocol/timings.h"
#include "common/scene/scene.h"

namespace mpitrace {

// Seconds on the master's clock. Writing goes on during the trace, so the two overlap.
struct Phases {
  double startup_s = 0;
  double parse_s = 0;
  double broadcast_s = 0;
  double build_s = 0;
  double trace_s = 0;
  double write_s = 0;
};

struct RankRecord {
  // A master that does not render has no threads.
  Equipment equipment;
  Effort effort;
  Usage usage;
  double build_s = 0;
  // The part of the trace phase in which it neither traced, nor encoded, nor wrote.
  double wait_s = 0;
};

// All that the reports say of a run.
struct RunRecord {
  std::string scene;
  std::string fingerprint;
  std::string mpi_library;
  // Names and values, as flags take them.
  std::vector<std::pair<std::string, std::string>> settings;
  double wall_s = 0;
  Phases phases;
  // By rank.
  std::vector<RankRecord> ranks;

  RayCounts rays() const {
    RayCounts sum;
    for (const RankRecord& rank : ranks) sum += rank.effort.rays;
    return sum;
  }
};

}  // namespace mpitrace
