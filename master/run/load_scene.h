#pragma once

#include <optional>
#include <set>
#include <vector>

#include "common/protocol/renderer.h"
#include "master/cli/options.h"

namespace mpitrace {

// A scene that was read without errors, with what the run must know of its files.
struct LoadedScene {
  Scene scene;
  Settings settings;
  // These are the real paths of all the files that were read.
  std::set<std::filesystem::path> files;
  // This is when the newest of those files was written.
  std::filesystem::file_time_type changed;
  // This hash of the files becomes Identity::inputs.
  std::string inputs;
};

// Reads the scene, checks it under --check, and prints the diagnostics. Returns nothing after an
// error, or after a warning under --strict.
std::optional<LoadedScene> load_scene(const Options& options, const RendererFactory& make_renderer);

// Returns a line such as "room.rt: 12 shapes, 2 lights, 1 camera, 800x600".
std::string describe_scene(const std::string& name, const Scene& scene);

}  // namespace mpitrace
