#pragma once

#include "worker/render/build_plan.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Builds the buffers for one still, or for some frames of an animation.
ViewBuffers build_buffers(const BuiltScene& built, ViewRange views, const BuildPlan& plan);

}  // namespace mpitrace
