#pragma once

#include <set>

#include "master/formats/assets/plain_mtl.h"
#include "master/formats/sources.h"

namespace mpitrace {

// What we use of an OBJ file, in the one form that Assimp reads right. Of other forms, such as
// `v .5 0 0`, it silently drops the line, which shifts all later vertices.
struct PlainObj {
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
PlainObj read_plain_obj(const std::filesystem::path& path, Sources& sources);

}  // namespace mpitrace
