#pragma once

#include <string>
#include <vector>

#include "master/report/work_record.h"

namespace mpitrace {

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
  std::string scene;
  std::string inputs;
  std::string fingerprint;
  std::string picture_checksum;
  std::string mpi_library;
  NamedValues settings;
  bool complete = false;
  bool simulated = false;
  std::uint64_t resumed_pixels = 0;
  int teams = 1;
  // This is the size of the file that --pack has written, or 0 for a render.
  std::uint64_t packed_bytes = 0;
  // This has each team's leader, if the teams are dealt pictures.
  std::vector<std::size_t> leaders;

  double wall_s = 0;
  // Where teams are dealt pictures, these three are means over their ranks.
  double frame_s = 0;
  double writing_while_tracing_s = 0;
  Phases phases;
  // The index is the rank.
  std::vector<RankRecord> ranks;
  std::vector<PictureRecord> pictures;
  std::vector<PhaseInterval> intervals;
  std::vector<TimelineEvent> events;

  // Adds the work of that writer, whose ranks are the fraction `share` of those that render.
  void add(WorkRecord work, int writer, double share = 1);
  // Puts the pictures in order, and returns the checksum of the only one, or a hash of them all.
  std::string checksum_of_pictures();
  // Computes the checksum and the wall, write and wait times.
  void close(double now);

  RayCounts rays() const;
  BrickCounts bricks() const;
  Efficiency efficiency() const;
  // Returns the longest phase, except that a trace phase which was held up by writing is blamed on
  // the write phase.
  const NamedPhase& limiting_phase() const;
  // Returns whether any node had more rendering threads than cores.
  bool is_oversubscribed() const;
};

}  // namespace mpitrace
