#pragma once

#include <streambuf>

#include "common/scene/scene.h"

namespace mpitrace {

// These functions write and read the form in which the master broadcasts a scene.
// deserialize_scene() throws if its input is truncated.
void serialize_scene(const Scene& scene, std::streambuf& sink);
Scene deserialize_scene(std::streambuf& source);

}  // namespace mpitrace
