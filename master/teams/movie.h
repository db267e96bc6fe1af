#pragma once

#include "master/cli/scene_list.h"
#include "master/run/job.h"
#include "master/run/load_scene.h"

namespace mpitrace {

// What one scene tells of the others: which folders their files are in, and how much memory they
// take.
struct SampleScene {
  std::vector<std::filesystem::path> files;
  std::uint64_t bytes_needed = 0;
};

struct Movie {
  std::vector<SceneFile> scenes;
  // The master may have read a scene with particles already, and has then printed `told`.
  std::vector<ParticleSource> particle_sources{};
  std::optional<SampleScene> sample{};
  Remarks told{};
};

// Renders each of the scenes, in teams. Returns kBadInput if any of them is bad and no work is
// left. Throws InputError, before any is rendered, if their files are in each other's way.
ExitStatus render_movie(Job& job, const Movie& movie);

}  // namespace mpitrace
