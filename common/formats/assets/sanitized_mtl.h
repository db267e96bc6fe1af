#pragma once

#include <map>
#include <string>

#include "common/math/affine.h"

namespace mpitrace {

// Assimp knows a material by this, which is never the name of its stand-in for none.
inline std::string marked_name(std::string_view name) { return std::string("_").append(name); }

// For each material's marked name, how it moves texture coordinates.
using ImageMaps = std::map<std::string, Affine, std::less<>>;

// What we use of an OBJ file's libraries of materials, in the form that Assimp reads right.
struct SanitizedMtl {
  // Assimp refuses fewer than eight bytes.
  std::string text = "# materials\n";
  ImageMaps image_maps;

  // Throws InputError.
  void add(std::string_view library);
};

}  // namespace mpitrace
