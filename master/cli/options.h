#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/protocol/job.h"
#include "master/formats/read_scene.h"
#include "master/report/progress.h"
#include "master/report/summary.h"
#include "master/report/timings_file.h"

namespace mpitrace {

struct TimingsPath {
  std::filesystem::path path;
  TimingsFormat format = TimingsFormat::kJson;
};

// What the command line asks for.
struct Options {
  std::string scene;
  std::optional<SceneFormat> format;
  ReadOptions reading;
  std::vector<std::string> outputs;

  Isa isa = Isa::kAuto;
  // For these two, 0 is automatic.
  int threads = 0;
  int block_rows = 0;
  Switch master_renders = Switch::kAuto;

  std::vector<TimingsPath> timings;
  ProgressStyle progress = ProgressStyle::kAuto;
  RankTable rank_table = RankTable::kAuto;
  bool quiet = false;
};

// Returns nothing once it has answered --help or --version. Throws InputError.
std::optional<Options> parse_command_line(int count, const char* const* arguments);

}  // namespace mpitrace
