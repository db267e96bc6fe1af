#include "master/report/trace_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

namespace mpitrace {
namespace {

// No rank has this many threads.
constexpr int kPicturesTrack = 2047;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Writes trace events. Each rank is a process, whose track 0 shows its phases and whose following
// tracks show its threads.
class EventWriter {
 public:
  void name_process(std::size_t rank, const std::string& name) {
    add(fmt::format(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":{}}})", rank,
                    json_string(name)));
  }

  void name_track(std::size_t rank, int track, std::string_view name) {
    add(fmt::format(R"("ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}})",
                    rank, track_id(rank, track), name));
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

// A team's first rank reads and writes for it, and so does the master for the job.
void add_phases(const RunRecord& run, EventWriter& writer) {
  std::map<int, std::vector<std::size_t>> ranks_of_team;
  for (std::size_t rank = 0; rank < run.ranks.size(); ++rank) {
    ranks_of_team[-1].push_back(rank);
    if (run.ranks[rank].team >= 0) ranks_of_team[run.ranks[rank].team].push_back(rank);
  }
  for (const auto& [phase, start_s, end_s, team] : run.intervals) {
    const char* name = std::ranges::find(kPhases, phase, &NamedPhase::seconds)->name;
    const bool is_writers = phase == &Phases::parse_s || phase == &Phases::write_s;
    for (const std::size_t rank : ranks_of_team[team]) {
      const bool waits = is_writers && rank != (team < 0 ? 0 : run.leaders.at(team));
      writer.slice(rank, 0, "phase", waits ? "wait" : name, start_s, end_s,
                   team < 0 ? "" : fmt::format(R"("team":{})", team));
    }
  }
}

// Only teams that are dealt pictures get a track for them.
void add_pictures(const RunRecord& run, EventWriter& writer) {
  for (std::size_t team = 0; team < run.leaders.size(); ++team)
    writer.name_track(run.leaders[team], kPicturesTrack, fmt::format("pictures of team {}", team));
  for (const PictureRecord& picture : run.pictures) {
    if (run.leaders.empty() || picture.end_s == picture.start_s) continue;
    writer.slice(run.leaders.at(picture.team), kPicturesTrack, "picture",
                 fmt::format("frame {}", picture.frame), picture.start_s, picture.end_s,
                 fmt::format(R"("team":{},"scene":{})", picture.team, json_string(picture.scene)));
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
    const RankRecord& record = run.ranks[rank];
    const bool in_team = record.team >= 0 && (run.teams > 1 || !run.leaders.empty());
    writer.name_process(rank, fmt::format("rank {} on {}{}", rank, record.config.host,
                                          in_team ? fmt::format(", team {}", record.team) : ""));
    writer.name_track(rank, 0, "phases");
    for (int thread = 0; thread < record.config.threads; ++thread)
      writer.name_track(rank, thread + 1, fmt::format("thread {}", thread));
  }
  add_phases(run, writer);
  add_pictures(run, writer);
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
