#include "master/report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

constexpr std::size_t kMaxFullRows = 64;
constexpr std::size_t kNotableAtEachEnd = 4;
constexpr std::size_t kWidestHost = 20;

struct Column {
  std::string_view heading;
  int decimals;
  double (*value)(const RankRecord&);
};

constexpr std::array<Column, 8> kColumns = {{
    {"blocks", 0, [](const RankRecord& r) { return static_cast<double>(r.blocks); }},
    {"Mpixels", 2, [](const RankRecord& r) { return static_cast<double>(r.stats.pixels) / 1e6; }},
    {"Mrays", 2,
     [](const RankRecord& r) { return static_cast<double>(r.stats.rays.total()) / 1e6; }},
    {"busy s", 3, [](const RankRecord& r) { return r.stats.busy_s; }},
    {"encode s", 3, [](const RankRecord& r) { return r.stats.encode_s; }},
    {"wait s", 3, [](const RankRecord& r) { return r.wait_s; }},
    {"cpu s", 2, [](const RankRecord& r) { return r.usage.cpu_s; }},
    {"peak MiB", 0,
     [](const RankRecord& r) { return static_cast<double>(r.usage.peak_rss_bytes) / 0x1p20; }},
}};

template <class ValueOf>
std::string format_columns(const ValueOf& value_of) {
  std::string text;
  for (const Column& column : kColumns) {
    text += fmt::format(" {:>8.{}f}", value_of(column), column.decimals);
  }
  return text + '\n';
}

// Returns the ranks that get a row. An abridged table has the master, and the most and least busy
// workers.
std::set<std::size_t> choose_rows(const std::vector<RankRecord>& ranks, RankTable table) {
  std::vector<std::size_t> numbers(ranks.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  if (table == RankTable::kAuto && ranks.size() > kMaxFullRows) {
    std::ranges::sort(numbers.begin() + 1, numbers.end(), {},
                      [&](std::size_t i) { return ranks[i].stats.busy_s; });
    numbers.erase(numbers.begin() + 1 + kNotableAtEachEnd, numbers.end() - kNotableAtEachEnd);
  }
  return {numbers.begin(), numbers.end()};
}

// Returns the rows of minimum, mean and maximum over the ranks that render.
std::string spread_rows(std::vector<RankRecord> ranks, std::size_t label_width) {
  std::erase_if(ranks, [](const RankRecord& rank) { return rank.config.threads == 0; });
  if (ranks.size() < 2) return "";
  const auto least = [&](const Column& c) { return c.value(std::ranges::min(ranks, {}, c.value)); };
  const auto most = [&](const Column& c) { return c.value(std::ranges::max(ranks, {}, c.value)); };
  const auto mean = [&](const Column& c) {
    return std::transform_reduce(ranks.begin(), ranks.end(), 0.0, std::plus(), c.value) /
           static_cast<double>(ranks.size());
  };
  return fmt::format("{1:<{0}}{2}{3:<{0}}{4}{5:<{0}}{6}", label_width, " min",
                     format_columns(least), "mean", format_columns(mean), " max",
                     format_columns(most));
}

std::string rank_table(const std::vector<RankRecord>& ranks, RankTable table) {
  std::size_t host_width = 4;
  for (const RankRecord& rank : ranks) {
    host_width = std::clamp(rank.config.host.size(), host_width, kWidestHost);
  }
  const auto label = [&](auto rank, std::string_view host, auto threads, std::string_view isa) {
    return fmt::format("{:>4} {:<{}} {:>7} {:<6}", rank, host.substr(0, host_width), host_width,
                       threads, isa);
  };

  std::string text = label("rank", "host", "threads", "isa");
  const std::size_t label_width = text.size();
  for (const Column& column : kColumns) text += fmt::format(" {:>8}", column.heading);
  text += '\n';
  const std::set<std::size_t> rows = choose_rows(ranks, table);
  for (const std::size_t i : rows) {
    const RankConfig& config = ranks[i].config;
    text += label(i, config.host, config.threads,
                  ranks[i].lost         ? "lost"
                  : config.threads == 0 ? "-"
                                        : name_of(config.isa));
    text += format_columns([&](const Column& column) { return column.value(ranks[i]); });
  }
  if (rows.size() < ranks.size()) {
    text += fmt::format(
        " ... and {} between the least and the most busy; --rank-table all shows them\n",
        ranks.size() - rows.size());
  }
  return text + spread_rows(ranks, label_width);
}

std::string efficiency_lines(const RunRecord& run) {
  std::string text;
  if (run.ranks.size() > 1) {
    const Efficiency efficiency = run.efficiency();
    text = fmt::format(
        "load balance {:.1f}%, communication efficiency {:.1f}%, parallel efficiency {:.1f}%{}\n",
        100 * efficiency.load_balance, 100 * efficiency.communication, 100 * efficiency.parallel(),
        run.is_oversubscribed() ? " (oversubscribed)" : "");
  }
  for (std::size_t rank = 0; rank < run.ranks.size(); ++rank) {
    if (run.ranks[rank].lost)
      text += fmt::format("rank {} on {} was lost\n", rank, run.ranks[rank].config.host);
  }
  return text;
}

std::string brick_line(const BrickCounts& bricks) {
  if (bricks.read == 0) return "";
  return fmt::format(
      "bricks: {} read ({}), {} built ({}), {} evicted, in {:.3f} s of all threads\n", bricks.read,
      describe_bytes(bricks.read_bytes), bricks.built, describe_bytes(bricks.built_bytes),
      bricks.evicted, bricks.seconds);
}

std::string packing_summary(const RunRecord& run) {
  const auto peak_of = [](const RankRecord& rank) { return rank.usage.peak_rss_bytes; };
  return fmt::format(
      "read {:.3f} s, exchange {:.3f} s, sort and write {:.3f} s, sync {:.3f} s; {} time {:.3f} "
      "s{}\n",
      run.phases.parse_s, run.phases.broadcast_s, run.phases.build_s, run.phases.write_s,
      run.simulated ? "simulated" : "wall", run.wall_s,
      run.simulated
          ? ""
          : ", at most " + describe_bytes(peak_of(std::ranges::max(run.ranks, {}, peak_of))) +
                " a rank");
}

}  // namespace

std::string summary_text(const RunRecord& run, RankTable table) {
  if (run.packed_bytes > 0) return packing_summary(run);
  std::string phases;
  for (const auto& [name, seconds] : kPhases) {
    phases += fmt::format("{}{} {:.3f} s", phases.empty() ? "" : ", ", name, run.phases.*seconds);
  }
  const double mega_rays = static_cast<double>(run.rays().total()) / 1e6;
  return fmt::format(
      "{}{}{}\n{:.2f} Mrays at {:.1f} Mrays/s; {} time {:.3f} s, limited by the {} phase\n",
      table == RankTable::kNone ? "" : rank_table(run.ranks, table),
      efficiency_lines(run) + brick_line(run.bricks()), phases, mega_rays,
      mega_rays > 0 ? mega_rays / run.phases.trace_s : 0, run.simulated ? "simulated" : "wall",
      run.wall_s, run.limiting_phase().name);
}

}  // namespace mpitrace
