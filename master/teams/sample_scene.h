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

// Reads the largest of a few of the scenes, since only that tells which folders their includes and
// images are in, and how much memory they take.
SampleScene read_sample(const Job& job, const std::vector<const SceneFile*>& scenes);

// Returns the sample of a movie of particles, whose first frame has been read from the scene file
// `path`. Later frames may have more particles.
SampleScene sample_of_particles(const LoadedScene& loaded, const std::string& path,
                                const std::vector<SceneFile>& scenes);

}  // namespace mpitrace
