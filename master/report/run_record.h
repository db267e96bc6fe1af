#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "common/formats/text/named_values.h"
#include "common/protocol/timings.h"

namespace mpitrace {

// The length of each phase, in seconds on the master's clock. Writing goes on during the trace
// phase, so those two overlap.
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
  // Blocks whose strips had been assigned before are counted here, and not in `blocks`.
  std::uint64_t reassigned_blocks = 0;
  WorkStats stats;
  ResourceUsage usage;
  double build_s = 0;
  // The time in the trace phase when the rank was not tracing, encoding or writing.
  double wait_s = 0;
  bool lost = false;
};

// The efficiency metrics of the POP (Performance Optimisation and Productivity) project, over the
// trace phase and the ranks that render. Useful time is time spent tracing and encoding.
struct Efficiency {
  // The ranks' mean useful time, divided by the maximum.
  double load_balance = 1;
  // The maximum useful time, divided by the length of the phase.
  double communication = 1;

  double parallel() const { return load_balance * communication; }
};

// The measurements of a run, from which the summary, the timings file and the timeline are made.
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
  // The settings' names and values, spelt as on the command line.
  NamedValues settings;
  bool complete = false;
  bool simulated = false;
  std::uint64_t resumed_pixels = 0;

  double wall_s = 0;
  // The time from assigning the first block to publishing the files, summed over the batches.
  double frame_s = 0;
  double writing_while_tracing_s = 0;
  Phases phases;
  // The index is the rank.
  std::vector<RankRecord> ranks;
  // The intervals and events make up the timeline.
  std::vector<PhaseInterval> intervals;
  std::vector<TimelineEvent> events;

  void note_phase(double Phases::*phase, double start_s, double end_s);
  // Merges the ranks' final `records` with the work stats already in `ranks`, and computes the
  // wall, write and wait times.
  void close(std::vector<RankRecord> records, double now);

  RayCounts rays() const;
  Efficiency efficiency() const;
  // Returns the longest phase, except that a trace phase which was held up by writing is blamed on
  // the write phase.
  const NamedPhase& limiting_phase() const;
  // Returns whether any node had more rendering threads than cores.
  bool is_oversubscribed() const;
};

}  // namespace mpitrace
