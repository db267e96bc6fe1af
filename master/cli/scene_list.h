#pragma once

#include "master/cli/command_line.h"

namespace mpitrace {

// One of a movie's scenes.
struct SceneFile {
  std::string path;
  int frame = 0;
  // These are Options::is_trajectory_frame, and ReadOptions::frame_inputs and frame_guides.
  bool is_trajectory_frame = false;
  std::vector<InputFile> frame_inputs{};
  std::string frame_guides{};
};

struct SceneList {
  // These are the scenes that --frames selects.
  std::vector<SceneFile> scenes;
  // These are all the scenes, selected or not, if their names differ only in their numbers.
  std::vector<SceneFile> series;
};

// Returns whether the name stands for numbered files.
bool is_pattern(const std::string& name);

// Returns the scenes that the command line's names stand for, in order and as --frames selects
// them. Returns none for one plain name, which is no movie. Throws InputError, and may add notes.
SceneList list_movie_scenes(CommandLine& line);

// Removes the scenes that the range leaves out, from those that are frames `present`. Throws
// InputError, and may add notes.
void select_frames(std::vector<SceneFile>& scenes, const std::optional<FrameRange>& range,
                   const FrameRange& present, std::vector<std::string>& notes);

// Returns whether some output of a movie tells its scenes apart only by their frame numbers.
bool numbers_its_scenes(const Options& options);

// Returns the options with which one of a movie's scenes is read and rendered.
Options options_for_scene(Options options, const SceneFile& scene);

}  // namespace mpitrace
