#include "master/report/trace_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

namespace mpitrace {
namespace {

// Writes trace events. Each rank is a process, whose track 0 shows its phases and whose other
// tracks show its threads.
class EventWriter {
 public:
  void name_process(std::size_t rank, const std::string& host) {
    const std::string name = nlohmann::json(fmt::format("rank {} on {}", rank, host))
                                 .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    add(fmt::format(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":{}}})", rank, name));
  }

  void name_track(std::size_t rank, int track) {
    add(fmt::format(R"("ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}})",
                    rank, track_id(rank, track),
                    track == 0 ? "phases" : fmt::format("thread {}", track - 1)));
  }

  void slice(std::size_t rank, int track, std::string_view kind, std::string_view name,
             double start_s, double end_s, std::string_view arguments = "") {
    // Rounding both ends to integer microseconds keeps neighbouring slices from overlapping.
    const auto start = std::llround(start_s * 1e6);
    add(fmt::format(
        R"("ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}})", kind,
        name, rank, track_id(rank, track), start, std::llround(end_s * 1e6) - start, arguments));
  }

  std::string text;

 private:
  // Perfetto needs thread ids to be unique across processes. No rank has 2048 tracks.
  static std::size_t track_id(std::size_t rank, int track) { return (rank + 1) * 2048 + track; }

  void add(std::string_view fields) {
    text += fmt::format("{}{{{}}}", text.empty() ? "" : ",\n", fields);
  }
};

void add_phases(const RunRecord& run, std::size_t rank, EventWriter& writer) {
  writer.slice(rank, 0, "phase", "startup", 0, run.phases.startup_s);
  writer.slice(rank, 0, "phase", rank == 0 ? "parse" : "wait", run.phases.startup_s,
               run.phases.startup_s + run.phases.parse_s);
  for (const auto& [phase, start_s, end_s] : run.intervals) {
    const bool waits = rank != 0 && phase == &Phases::write_s;
    const char* name =
        waits ? "wait" : std::ranges::find(kPhases, phase, &NamedPhase::seconds)->name;
    writer.slice(rank, 0, "phase", name, start_s, end_s);
  }
}

// A thread's consecutive tasks of one block are merged into one slice.
void add_blocks(std::vector<TimelineEvent> events, EventWriter& writer) {
  std::ranges::sort(events, {}, [](const TimelineEvent& event) {
    return std::tuple(event.rank, event.thread, event.start_s);
  });
  double track_end_s = 0;
  for (auto next = events.begin(); next != events.end();) {
    const TimelineEvent first = *next;
    const auto on_track = [&](const TimelineEvent& event) {
      return event.rank == first.rank && event.thread == first.thread;
    };
    if (next == events.begin() || !on_track(next[-1])) track_end_s = 0;
    // A rank's clock offset is corrected during the run, which can move an event slightly before
    // the end of the previous one.
    const double start_s = std::max(track_end_s, first.start_s);
    std::int64_t pixels = 0;
    for (; next != events.end() && on_track(*next) && next->block == first.block; ++next) {
      pixels += next->rect.pixels();
      track_end_s = std::max(start_s, next->start_s + next->seconds);
    }
    const bool encodes = first.block == TimelineEvent::kEncoding;
    writer.slice(first.rank, first.thread + 1, encodes ? "encode" : "block",
                 encodes ? "encode" : fmt::format("block {}", first.block), start_s, track_end_s,
                 fmt::format(R"("x":{},"y":{},"pixels":{})", first.rect.left, first.rect.rows.first,
                             pixels));
  }
}

}  // namespace

std::string trace_text(const RunRecord& run) {
  EventWriter writer;
  for (std::size_t rank = 0; rank < run.ranks.size(); ++rank) {
    writer.name_process(rank, run.ranks[rank].config.host);
    for (int track = 0; track <= run.ranks[rank].config.threads; ++track)
      writer.name_track(rank, track);
    add_phases(run, rank, writer);
  }
  add_blocks(run.events, writer);

  // The key "patches" is the released name for the list of tasks, and must stay.
  std::string tasks;
  for (const auto& [rank, thread, block, rect, start_s, seconds] : run.events) {
    if (block == TimelineEvent::kEncoding) continue;
    tasks += fmt::format("{}[{},{},{},{},{},{:.4g}]", tasks.empty() ? "" : ",\n", rect.left,
                         rect.rows.first, rect.width, rect.rows.count, rank, seconds);
  }
  return fmt::format(
      "{{\"traceEvents\":[\n{}],\n\"displayTimeUnit\":\"ms\",\n\"patches\":[\n{}]}}\n", writer.text,
      tasks);
}

}  // namespace mpitrace
