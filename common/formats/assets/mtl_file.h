#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "common/formats/geometry/polygon_mesh.h"
#include "common/formats/read_context.h"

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

// Reads the .mtl files of the OBJ file `model`, and returns the materials of `names.used`. Warnings
// point at `place`. Throws InputError.
std::vector<ModelMaterial> read_obj_materials(const std::filesystem::path& model,
                                              const MaterialNames& names, ReadContext& context,
                                              SourceSpan place);

}  // namespace mpitrace
