#pragma once

#include "master/cli/options.h"

namespace mpitrace {

// One of a movie's scenes.
struct SceneFile {
  std::string path;
  int frame = 0;
};

// Returns the scenes that the command line's names stand for, in order and as --frames selects
// them. Returns none for one plain name, which is no movie. Throws InputError, and may add notes.
std::vector<SceneFile> list_movie_scenes(CommandLine& line);

// Returns the options with which one of a movie's scenes is read and rendered.
Options options_for_scene(Options options, const SceneFile& scene);

}  // namespace mpitrace
