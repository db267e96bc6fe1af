#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "common/formats/text/named_values.h"
#include "common/protocol/timings.h"

namespace mpitrace {

// The length of each phase, in seconds on the writer's clock. Writing goes on during the trace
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
  // The time in the trace phase when the rank was writing.
  double writing_s = 0;
  bool lost = false;
  // This is -1 for a master that is in no team.
  int team = 0;
};

struct PhaseInterval {
  double Phases::*phase = nullptr;
  double start_s = 0;
  double end_s = 0;
  // This is -1 for a phase of the whole job.
  int team = -1;
};

enum class Outcome : std::uint8_t { kRendered, kSkipped, kFailed, kStopped };
template <>
inline constexpr std::array kNames<Outcome> = {"rendered", "skipped", "failed", "stopped"};

struct PictureRecord {
  std::string scene;
  // This is -1 for a still that is no frame of a movie.
  int frame = -1;
  // This is the first of the picture's files, if it has any.
  std::string file;
  Outcome outcome = Outcome::kStopped;
  double start_s = 0;
  double end_s = 0;
  Phases phases{};
  std::string checksum{};
  // The master sets these two. Pictures are listed by `order`.
  int team = 0;
  int order = 0;
};

// The measurements of one scene's pictures, or of one frame, as their writer took them.
struct WorkRecord {
  std::string inputs;
  std::string fingerprint;
  // The settings' names and values, spelt as on the command line.
  NamedValues settings;
  std::uint64_t resumed_pixels = 0;
  // The time from assigning the first block to publishing the files, summed over the batches.
  double frame_s = 0;
  double writing_while_tracing_s = 0;
  Phases phases;
  // The key is the rank.
  std::map<int, RankRecord> ranks;
  std::vector<PictureRecord> pictures;
  // The intervals and events make up the timeline.
  std::vector<PhaseInterval> intervals;
  std::vector<TimelineEvent> events;

  void note_phase(double Phases::*phase, double start_s, double end_s) {
    phases.*phase += end_s - start_s;
    intervals.push_back({phase, start_s, end_s});
  }
};

}  // namespace mpitrace
