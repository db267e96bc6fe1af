#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "common/formats/text/named_values.h"
#include "common/protocol/timings.h"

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

struct NamedPhase {
  const char* name;
  double Phases::*seconds;
};

inline constexpr std::array<NamedPhase, 6> kPhases = {{{"startup", &Phases::startup_s},
                                                       {"parse", &Phases::parse_s},
                                                       {"broadcast", &Phases::broadcast_s},
                                                       {"build", &Phases::build_s},
                                                       {"trace", &Phases::trace_s},
                                                       {"write", &Phases::write_s}}};

struct RankRecord {
  // A master that does not render has no threads.
  RankConfig config;
  std::uint64_t blocks = 0;
  // Blocks of overdue strips.
  std::uint64_t reassigned_blocks = 0;
  WorkStats stats;
  ResourceUsage usage;
  double build_s = 0;
  // The part of the trace phase in which it neither traced, nor encoded, nor wrote.
  double wait_s = 0;
  bool lost = false;
};

// The POP project's measures, over the trace phase and the ranks that render. Useful time is
// tracing and encoding.
struct Efficiency {
  // Mean useful time over the greatest.
  double load_balance = 1;
  // The greatest useful time over the phase's.
  double communication = 1;

  double parallel() const { return load_balance * communication; }
};

// All that the reports say of a run.
struct RunRecord {
  struct PhaseInterval {
    double Phases::*phase;
    double start_s;
    double end_s;
  };

  std::string scene;
  std::string inputs;
  std::string fingerprint;
  std::string picture_checksum;
  std::string mpi_library;
  // Names and values, as flags take them.
  NamedValues settings;
  bool complete = false;
  bool simulated = false;
  std::uint64_t resumed_pixels = 0;

  double wall_s = 0;
  // From the first block handed out to the files under their names.
  double frame_s = 0;
  double writing_while_tracing_s = 0;
  Phases phases;
  // By rank.
  std::vector<RankRecord> ranks;
  // The timeline.
  std::vector<PhaseInterval> intervals;
  std::vector<TimelineEvent> events;

  void note_phase(double Phases::*phase, double start_s, double end_s);
  // Takes the rest of each rank's record, beside the stats that `ranks` has gathered, and completes
  // the times.
  void close(std::vector<RankRecord> records, double now);

  RayCounts rays() const;
  Efficiency efficiency() const;
  // The one that took longest.
  const NamedPhase& limiting_phase() const;
  // Whether any node had more threads at work than cores.
  bool is_oversubscribed() const;
};

}  // namespace mpitrace
