#pragma once

#include "common/scene/scene.h"

namespace mpitrace {

// Makes `count` shapes of each bounded kind at random around the eye, over a plane. They are matt,
// shiny, mirrors or glass, and are lit by all three kinds of light.
Scene random_scene(unsigned seed, int count, Resolution size);

}  // namespace mpitrace
