#pragma once

#include <map>
#include <string>

#include "common/math/affine.h"

namespace mpitrace {

// The transform of each material's texture coordinates, by the material's name.
using UvTransforms = std::map<std::string, Affine, std::less<>>;

// Returns a glTF file without the features that we do not use, some of which crash Assimp. Throws
// InputError for a file that Assimp would misread, and for cycles or nesting that would overflow
// its stack. Each material gets a unique name, the key of its texture transform in `uv_transforms`.
std::string sanitized_gltf(std::string_view bytes, bool is_binary, UvTransforms& uv_transforms);

}  // namespace mpitrace
