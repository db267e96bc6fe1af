#pragma once

#include <streambuf>

#include "common/scene/scene.h"

namespace mpitrace {

// The form in which the master broadcasts a scene. deserialize_scene() throws if it is cut short.
void serialize_scene(const Scene& scene, std::streambuf& sink);
Scene deserialize_scene(std::streambuf& source);

}  // namespace mpitrace
