#pragma once

#include <optional>
#include <set>
#include <vector>

#include "common/formats/text/named_values.h"
#include "common/mpi/world.h"
#include "common/protocol/renderer.h"
#include "master/cli/options.h"

namespace mpitrace {

// A scene that was read without errors, with what the run must know of its files.
struct LoadedScene {
  Scene scene;
  Settings settings;
  // These are the real paths of all the files that were read.
  std::set<std::filesystem::path> real_paths;
  std::vector<InputFile> files;
  // This is when the newest of those files was written.
  std::filesystem::file_time_type changed;
  // This hash of the files becomes Identity::inputs.
  std::string inputs;
  std::vector<ParticleSource> particle_sources{};
  // If this is set, the scene only stands for a movie of these frames of its trajectories.
  std::optional<FrameRange> trajectory_frames{};
  bool has_models = false;
};

// What there is to tell the user about a scene.
struct Remarks {
  // These are the errors and warnings, as lines of text.
  std::string diagnostics;
  bool failed = false;
  std::vector<std::string> notes;
};

// The threads that read a scene. Without cores, they keep the caller's binding.
struct Readers {
  int threads = 1;
  CoreList cores;
};

// Returns the threads and cores of all the set-up group's ranks on this node, which must be idle.
Readers readers_of_group(const World& world, const Options& options);

// Reads the scene, and checks it under --check. Returns nothing after an error, or after a warning
// under --strict. Throws InputError for an error that has no place in a file.
std::optional<LoadedScene> load_scene(const Options& options, const RendererFactory& make_renderer,
                                      Remarks& remarks, const Readers& readers = {});

void print_remarks(const Options& options, const Remarks& remarks);

// Returns a line such as "room.rt: 12 shapes, 2 lights, 1 camera, 800x600".
std::string describe_scene(const std::string& name, const Scene& scene);

}  // namespace mpitrace
