#pragma once

#include "master/teams/sample_scene.h"

namespace mpitrace {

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
