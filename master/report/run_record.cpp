#include "master/report/run_record.h"

#include <algorithm>
#include <map>

namespace mpitrace {

void RunRecord::note_phase(double Phases::*phase, double start_s, double end_s) {
  phases.*phase += end_s - start_s;
  intervals.push_back({phase, start_s, end_s});
}

void RunRecord::close(std::vector<RankRecord> records, double now) {
  for (std::size_t rank = 0; rank < records.size(); ++rank)
    records[rank].stats = ranks.at(rank).stats;
  ranks = std::move(records);
  wall_s = now;
  phases.write_s += writing_while_tracing_s;
  for (RankRecord& rank : ranks) {
    const double writing_s = &rank == ranks.data() ? writing_while_tracing_s : 0;
    rank.wait_s =
        std::max(0.0, phases.trace_s - rank.stats.busy_s - rank.stats.encode_s - writing_s);
  }
}

RayCounts RunRecord::rays() const {
  RayCounts sum;
  for (const RankRecord& rank : ranks) sum += rank.stats.rays;
  return sum;
}

Efficiency RunRecord::efficiency() const {
  double sum = 0;
  double max_useful = 0;
  int count = 0;
  for (const RankRecord& rank : ranks) {
    if (rank.config.threads == 0) continue;
    const double useful = rank.stats.busy_s + rank.stats.encode_s;
    sum += useful;
    max_useful = std::max(max_useful, useful);
    ++count;
  }
  if (max_useful == 0) return {};
  return {sum / count / max_useful, std::min(1.0, max_useful / phases.trace_s)};
}

const NamedPhase& RunRecord::limiting_phase() const {
  // If the master writes for most of the trace phase while the workers are mostly idle, they are
  // waiting for the writes.
  if (2 * writing_while_tracing_s > phases.trace_s && efficiency().communication < 0.5) {
    if (phases.trace_s >=
        std::max({phases.startup_s, phases.parse_s, phases.broadcast_s, phases.build_s}))
      return kPhases.back();
  }
  return *std::ranges::max_element(kPhases, {},
                                   [&](const NamedPhase& phase) { return phases.*phase.seconds; });
}

bool RunRecord::is_oversubscribed() const {
  std::map<std::string, std::pair<int, int>> threads_and_cores;
  for (const RankRecord& rank : ranks) {
    auto& [threads, cores] = threads_and_cores[rank.config.host];
    threads += rank.config.threads;
    cores = std::max(cores, rank.config.bound_cores);
  }
  return !simulated && std::ranges::any_of(threads_and_cores, [](const auto& node) {
    return node.second.first > node.second.second;
  });
}

}  // namespace mpitrace
