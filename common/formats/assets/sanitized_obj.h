#pragma once

#include <set>

#include "common/formats/assets/sanitized_mtl.h"
#include "common/formats/sources.h"

namespace mpitrace {

// The statements that we use of an OBJ file, in the one form that Assimp reads correctly. Assimp
// silently drops a line in another form, such as `v .5 0 0`, which shifts all later vertices.
struct SanitizedObj {
  // The information that cannot pass through Assimp.
  struct Notes {
    UvTransforms uv_transforms;
    // These folders hold the material libraries.
    std::set<std::filesystem::path> folders;
    std::string warning;
  };

  std::string text;
  // This is all the material libraries that the file names, concatenated.
  std::string library;
  Notes notes;
};

// Throws InputError.
SanitizedObj read_sanitized_obj(const std::filesystem::path& path, Sources& sources);

}  // namespace mpitrace
