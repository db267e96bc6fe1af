#pragma once

#include <string>

#include "common/formats/assets/sanitized_mtl.h"

namespace mpitrace {

// A glTF file without what we do not use, on some of which Assimp crashes. Throws InputError for
// what Assimp would misread, and for nesting that would overflow its stack or never end.
// Each material gets a name of its own, by which `image_maps` has its texture transform.
std::string sanitized_gltf(std::string_view bytes, bool is_binary, ImageMaps& image_maps);

}  // namespace mpitrace
