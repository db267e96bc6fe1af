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
#include "master/output/output_names.h"
#include "master/report/progress.h"
#include "master/report/summary.h"
#include "master/report/timings_file.h"
#include "master/schedule/plan.h"

namespace mpitrace {

inline constexpr double kDefaultFps = 30;

struct TimingsPath {
  std::filesystem::path path;
  TimingsFormat format = TimingsFormat::kJson;
};

// The options that the command line gives. docs/command-line.md describes them.
struct Options {
  static constexpr double kNever = std::numeric_limits<double>::infinity();
  // This is the scene to read: the first on the command line, or one of a movie's.
  std::string scene;
  // A movie's scene has a frame number.
  std::optional<int> movie_frame;
  // This is set if the movie's scenes are the frames of this one's trajectories.
  bool is_trajectory_frame = false;
  std::optional<SceneFormat> format;
  ReadOptions read_options;
  std::vector<std::string> outputs;
  std::string video;
  std::optional<double> fps;
  std::string legend;
  // If this names a file, the run packs the scene's particles into it, with these further columns.
  std::string pack;
  std::vector<std::string> keep;
  // In Tachyon's mode these come before `outputs`, and replace the default files even if empty.
  std::optional<std::vector<ImagePath>> tachyon_images;

  Isa isa = Isa::kAuto;
  // 0 chooses the number of threads automatically.
  int threads = 0;
  // 0 chooses the teams automatically.
  int team_size = 0;
  SchedulePlan schedule;
  AutoToggle sharing = AutoToggle::kAuto;
  AutoToggle master_renders = AutoToggle::kAuto;

  IfExists if_exists = IfExists::kRefuse;
  // An empty path selects the default name.
  std::string checkpoint;
  // If this is set, each picture has a checkpoint of its own, and `checkpoint` is their stem.
  bool has_checkpoint_per_picture = false;
  double checkpoint_every_s = 10;
  double time_limit_s = kNever;
  double worker_timeout_s = kDefaultTimeout;

  std::vector<TimingsPath> timings;
  std::string trace;
  std::string preview;
  ProgressStyle progress = ProgressStyle::kAuto;
  RankTable rank_table = RankTable::kAuto;
  bool quiet = false;
};

// Adds an image or the video. Throws InputError, with a message that is written to follow -o.
void add_output(const std::string& path, Options& options);

// Returns the format that the scene is to be read in, unless its extension is to decide.
std::optional<SceneFormat> format_to_read(const Options& options);

// Returns the names with their places for a number or {name}, and last any that only a video needs.
// Throws InputError for an output whose name tells no format.
std::vector<ImagePath> images_to_write(const Options& options);

bool has_only_a_video(const Options& options);

// Returns the paths of the timings, the timeline, the preview and the legend.
std::vector<std::filesystem::path> reports_to_write(const Options& options);
bool uses_standard_output(const Options& options);
// Returns whether there are pictures, and all go to files. Only then can a run be resumed.
bool writes_only_files(const Options& options);
// Returns the checkpoint that is given in place of a scene, for --preview, or an empty string.
std::string checkpoint_to_preview(const Options& options);

// Returns the stream for progress and the summary table, or null under --quiet.
std::FILE* report_stream(const Options& options);

// Prints a note that the user must see even under --quiet, which moves it to standard error.
void print_note(const Options& options, std::string_view text);

}  // namespace mpitrace
