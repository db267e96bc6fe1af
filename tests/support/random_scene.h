#pragma once

#include "common/scene/scene.h"

namespace mpitrace {

// Makes `count` shapes of every bounded kind in random places around the eye, over a plane: matt,
// shiny, mirrors and glass, under all three kinds of light.
Scene random_scene(unsigned seed, int count, Resolution size);

}  // namespace mpitrace
