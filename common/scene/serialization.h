#pragma once

#include <streambuf>

#include "common/scene/scene.h"

namespace mpitrace {

// These functions write and read the form in which the master broadcasts a scene.
// deserialize_scene() throws if its input is truncated.
void serialize_scene(const Scene& scene, std::streambuf& sink);
Scene deserialize_scene(std::streambuf& source);

std::string serialize_packed_file(const PackedFile& file);
PackedFile deserialize_packed_file(std::string_view bytes);

}  // namespace mpitrace
