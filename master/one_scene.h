#pragma once

#include "master/run/job.h"

namespace mpitrace {

// Reads the job's one scene, and renders its pictures or checks it.
ExitStatus render_one_scene(Job& job);

}  // namespace mpitrace
