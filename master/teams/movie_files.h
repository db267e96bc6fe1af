#pragma once

#include <map>

#include "master/cli/scene_list.h"
#include "master/run/job.h"

// Names, locks and checks a movie's output files before any scene is read.
namespace mpitrace {

// The master knows only the names that each scene has as one still.
struct SceneNames {
  std::vector<ImagePath> images;
  std::filesystem::path checkpoint;
};

SceneNames names_of(const Options& job_options, const SceneFile& scene);

// Gives each output's name to one scene.
class NameOwners {
 public:
  // Throws InputError if another scene has the name. Returns whether the name is new.
  bool add(const std::filesystem::path& path, const SceneFile& scene);

 private:
  std::map<std::string, const SceneFile*> owners_;
};

// Locks the files, and returns the scenes that are likely to need rendering.
std::vector<const SceneFile*> claim_movie_files(Job& job, const std::vector<SceneFile>& scenes,
                                                NameOwners& owners);

// Each leader checks its own pictures' files. This covers the first of them, and the reports.
void check_movie_outputs(const Job& job, const std::vector<SceneFile>& scenes);

}  // namespace mpitrace
