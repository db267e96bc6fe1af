#include "master/report/timings_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>
#include <span>

#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchema = 1;

Json number_or_null(int number) { return number < 0 ? Json() : Json(number); }

Json describe(const BrickCounts& bricks) {
  return {{"read", bricks.read},       {"read_bytes", bricks.read_bytes},
          {"built", bricks.built},     {"built_bytes", bricks.built_bytes},
          {"evicted", bricks.evicted}, {"load_s", bricks.seconds}};
}

Json describe(std::size_t number, const RankRecord& rank) {
  return {{"rank", number},
          {"host", rank.config.host},
          {"threads", rank.config.threads},
          {"isa", rank.config.threads == 0 ? "none" : name_of(rank.config.isa)},
          {"blocks", rank.blocks},
          {"pixels", rank.stats.pixels},
          {"rays", rank.stats.rays.total()},
          {"busy_s", rank.stats.busy_s},
          {"encode_s", rank.stats.encode_s},
          {"cpu_s", rank.usage.cpu_s},
          {"wait_s", rank.wait_s},
          {"bytes_sent", rank.usage.bytes_sent},
          {"peak_rss_bytes", rank.usage.peak_rss_bytes},
          {"rank_build_s", rank.build_s},
          {"process_cpu_s", rank.usage.process_cpu_s},
          {"blocks_again", rank.reassigned_blocks},
          {"shares_scene", rank.config.shares_scene},
          {"lost", rank.lost},
          {"team", number_or_null(rank.team)},
          {"bricks", describe(rank.stats.bricks)}};
}

Json describe(const Phases& phases, std::span<const NamedPhase> which) {
  Json json;
  for (const auto& [name, seconds] : which) json[name + std::string("_s")] = phases.*seconds;
  return json;
}

Json describe(const PictureRecord& picture) {
  return {{"scene", picture.scene},
          {"frame", number_or_null(picture.frame)},
          {"file", picture.file},
          {"outcome", name_of(picture.outcome)},
          {"team", picture.team},
          {"start_s", picture.start_s},
          {"end_s", picture.end_s},
          {"phases", describe(picture.phases, std::span(kPhases).subspan(1))}};
}

Json describe(const RunRecord& run) {
  const Efficiency efficiency = run.efficiency();
  const RayCounts rays = run.rays();
  Json json = {{"schema", kSchema},
               {"wall_s", run.wall_s},
               {"frame_s", run.frame_s},
               {"phases", describe(run.phases, kPhases)},
               {"limiting_phase", run.limiting_phase().name},
               {"efficiency",
                {{"load_balance", efficiency.load_balance},
                 {"communication", efficiency.communication},
                 {"parallel", efficiency.parallel()}}},
               {"rays",
                {{"eye", rays.eye},
                 {"eye_hits", rays.eye_hits},
                 {"reflect", rays.reflect},
                 {"refract", rays.refract},
                 {"shadow", rays.shadow}}},
               {"version", MPITRACE_VERSION},
               {"scene", run.scene},
               {"inputs", run.inputs},
               {"fingerprint", run.fingerprint},
               {"picture_checksum", run.picture_checksum},
               {"complete", run.complete},
               {"resumed_pixels", run.resumed_pixels},
               {"simulated", run.simulated},
               {"oversubscribed", run.is_oversubscribed()},
               {"mpi_library", run.mpi_library},
               {"teams", run.teams},
               {"bricks", describe(run.bricks())},
               {"packed_bytes", run.packed_bytes}};
  for (const auto& [name, value] : run.settings) json["settings"][name] = value;
  for (std::size_t i = 0; i < run.ranks.size(); ++i)
    json["ranks"].push_back(describe(i, run.ranks[i]));
  return json;
}

// A leading apostrophe keeps a spreadsheet from running text as a formula.
std::string csv_field(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  std::string text = printable(value.get<std::string>());
  if (text.find_first_of("=+-@ ") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",\";") == std::string::npos) return text;
  return '"' + boost::algorithm::replace_all_copy(text, "\"", "\"\"") + '"';
}

// Returns a row for each rank. Every row ends with the same columns about the run, so that the
// files of several runs can be concatenated.
std::string to_csv(const Json& run) {
  std::string text;
  for (Json row : run["ranks"]) {
    // New columns go last, since scripts may count them.
    const Json team = row["team"];
    const Json bricks = row["bricks"];
    row.erase("team");
    row.erase("bricks");
    row["ranks"] = run["ranks"].size();
    row["wall_s"] = run["wall_s"];
    row.update(run["phases"]);
    row["load_balance"] = run["efficiency"]["load_balance"];
    row["communication_efficiency"] = run["efficiency"]["communication"];
    row["parallel_efficiency"] = run["efficiency"]["parallel"];
    row["resolution"] = run["settings"].value("resolution", "");
    for (const char* key : {"limiting_phase", "simulated", "scene", "fingerprint", "version",
                            "schema", "frame_s", "complete", "resumed_pixels", "picture_checksum"})
      row[key] = run[key];
    row["team"] = team;
    row["teams"] = run["teams"];
    for (const auto& count : bricks.items()) row["bricks_" + count.key()] = count.value();

    std::vector<std::string> names;
    std::vector<std::string> fields;
    for (const auto& column : row.items()) {
      names.push_back(column.key());
      fields.push_back(csv_field(column.value()));
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(names, ","));
    text += fmt::format("{}\n", fmt::join(fields, ","));
  }
  return text;
}

}  // namespace

std::string timings_text(const RunRecord& run, TimingsFormat format) {
  Json json = describe(run);
  if (format == TimingsFormat::kCsv) return to_csv(json);
  Json& pictures = json["pictures"] = Json::array();
  for (const PictureRecord& picture : run.pictures) pictures.push_back(describe(picture));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace mpitrace
