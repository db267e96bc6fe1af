#pragma once

#include <optional>
#include <set>
#include <vector>

#include "common/protocol/renderer.h"
#include "master/cli/options.h"

namespace mpitrace {

struct LoadedScene {
  Scene scene;
  Settings settings;
  // Indices into Scene::cameras, one for each picture.
  std::vector<int> cameras;
  // Their real paths.
  std::set<std::filesystem::path> files;
  // When the newest of its files was written.
  std::filesystem::file_time_type changed;
  // As Identity::inputs.
  std::string inputs;
};

// Reads the scene, checks it if asked, and prints the diagnostics. Returns nothing if they failed.
std::optional<LoadedScene> load_scene(const Options& options, const RendererFactory& make_renderer);

// Such as "room.rt: 12 shapes, 2 lights, 1 camera, 800x600".
std::string describe_scene(const std::string& name, const Scene& scene);

}  // namespace mpitrace
