#pragma once

#include <cstdio>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "common/formats/read_scene.h"
#include "common/mpi/timeouts.h"
#include "common/protocol/batch.h"
#include "master/output/checkpoint.h"
#include "master/report/progress.h"
#include "master/report/summary.h"
#include "master/report/timings_file.h"
#include "master/schedule/plan.h"

namespace mpitrace {

struct TimingsPath {
  std::filesystem::path path;
  TimingsFormat format = TimingsFormat::kJson;
};

// The options that the command line gives. docs/command-line.md describes them.
struct Options {
  static constexpr double kNever = std::numeric_limits<double>::infinity();
  std::string scene;
  std::optional<SceneFormat> format;
  ReadOptions read_options;
  std::vector<std::string> outputs;

  Isa isa = Isa::kAuto;
  // 0 chooses the number of threads automatically.
  int threads = 0;
  SchedulePlan schedule;
  AutoToggle sharing = AutoToggle::kAuto;
  AutoToggle master_renders = AutoToggle::kAuto;

  IfExists if_exists = IfExists::kRefuse;
  // An empty path selects the default name.
  std::string checkpoint;
  double checkpoint_every_s = 10;
  double time_limit_s = kNever;
  double worker_timeout_s = kDefaultTimeout;

  std::vector<TimingsPath> timings;
  std::string trace;
  ProgressStyle progress = ProgressStyle::kAuto;
  RankTable rank_table = RankTable::kAuto;
  bool quiet = false;
};

bool uses_standard_output(const Options& options);
// Returns the stream for progress and the summary table, or null under --quiet.
std::FILE* report_stream(const Options& options);

// Prints a note that the user must see even under --quiet, which moves it to standard error.
void print_note(const Options& options, std::string_view text);

// Returns nothing once it has answered --help or --version. Throws InputError.
std::optional<Options> parse_command_line(int count, const char* const* arguments);

}  // namespace mpitrace
