#pragma once

#include "master/cli/scene_list.h"
#include "master/run/job.h"

namespace mpitrace {

// Renders each of the scenes, in teams. Returns kBadInput if any of them is bad and no work is
// left. Throws InputError, before any is rendered, if their files are in each other's way.
ExitStatus render_movie(Job& job, const std::vector<SceneFile>& scenes);

}  // namespace mpitrace
