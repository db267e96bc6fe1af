#pragma once

#include <optional>
#include <set>
#include <string>

#include "common/formats/assets/model_file.h"
#include "common/formats/geometry/polygon_mesh.h"

namespace mpitrace {

// What an OBJ file says of its materials.
struct MaterialNames {
  // These are the arguments of its mtllib statements.
  std::set<std::string> libraries;
  // These are the arguments of its usemtl statements.
  std::set<std::string> named;
  // Its faces use these materials. Faces before any usemtl have one without a name.
  std::vector<std::optional<std::string>> used;
};

// Reads the .mtl files of an OBJ file, and returns the materials of `names.used`. Throws
// InputError.
std::vector<ModelMaterial> read_obj_materials(const MaterialNames& names, ModelFile& model);

}  // namespace mpitrace
