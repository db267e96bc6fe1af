#include "master/report/run_record.h"

#include <algorithm>
#include <map>

#include "common/base/hash.h"

namespace mpitrace {

void RunRecord::add(WorkRecord work, int writer, double share) {
  resumed_pixels += work.resumed_pixels;
  frame_s += share * work.frame_s;
  writing_while_tracing_s += share * work.writing_while_tracing_s;
  ranks.at(writer).writing_s += work.writing_while_tracing_s;
  for (const auto& [name, seconds] : kPhases) phases.*seconds += share * work.phases.*seconds;
  for (const auto& [number, part] : work.ranks) {
    RankRecord& rank = ranks.at(number);
    if (part.config.threads > 0) rank.config = part.config;
    rank.blocks += part.blocks;
    rank.reassigned_blocks += part.reassigned_blocks;
    rank.stats += part.stats;
    rank.build_s += part.build_s;
  }
  std::ranges::move(work.pictures, std::back_inserter(pictures));
  std::ranges::copy(work.intervals, std::back_inserter(intervals));
  std::ranges::copy(work.events, std::back_inserter(events));
}

void RunRecord::close(double now) {
  wall_s = now;
  phases.write_s += writing_while_tracing_s;
  for (RankRecord& rank : ranks) {
    rank.wait_s =
        std::max(0.0, phases.trace_s - rank.stats.busy_s - rank.stats.encode_s - rank.writing_s);
  }
  picture_checksum = checksum_of_pictures();
}

std::string RunRecord::checksum_of_pictures() {
  std::ranges::stable_sort(pictures, {}, &PictureRecord::order);
  if (pictures.size() == 1 && !pictures[0].checksum.empty()) return pictures[0].checksum;
  RunningHash hash;
  for (const PictureRecord& picture : pictures) hash.add(picture.checksum);
  return hash.hex();
}

RayCounts RunRecord::rays() const {
  RayCounts sum;
  for (const RankRecord& rank : ranks) sum += rank.stats.rays;
  return sum;
}

BrickCounts RunRecord::bricks() const {
  BrickCounts sum;
  for (const RankRecord& rank : ranks) sum += rank.stats.bricks;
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
