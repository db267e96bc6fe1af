#pragma once

#include <map>
#include <string>

#include "common/math/affine.h"

namespace mpitrace {

// Returns the name under which Assimp sees a material. The prefix keeps it distinct from the name
// of Assimp's default material.
inline std::string marked_name(std::string_view name) { return std::string("_").append(name); }

// The transform of each material's texture coordinates, by the material's marked_name().
using UvTransforms = std::map<std::string, Affine, std::less<>>;

// The statements that we use of an OBJ file's .mtl libraries, in a form that Assimp reads properly.
struct SanitizedMtl {
  // Assimp refuses a file of fewer than eight bytes.
  std::string text = "# materials\n";
  UvTransforms uv_transforms;

  // Appends the text of one .mtl file. Throws InputError.
  void add(std::string_view library);
};

}  // namespace mpitrace
