#pragma once

#include <set>

#include "common/formats/assets/sanitized_mtl.h"
#include "common/formats/sources.h"

namespace mpitrace {

// What we use of an OBJ file, in the one form that Assimp reads right. Of other forms, such as
// `v .5 0 0`, it silently drops the line, which shifts all later vertices.
struct SanitizedObj {
  // What Assimp has no place for.
  struct Notes {
    ImageMaps image_maps;
    // Of the libraries.
    std::set<std::filesystem::path> folders;
    std::string warning;
  };

  std::string text;
  // All that the file names, as one.
  std::string library;
  Notes notes;
};

// Throws InputError.
SanitizedObj read_sanitized_obj(const std::filesystem::path& path, Sources& sources);

}  // namespace mpitrace
