#pragma once

#include <assimp/scene.h>

#include <optional>

#include "common/formats/assets/model_materials.h"

namespace mpitrace {

// Returns the triangles of all of an imported model's parts (Assimp's meshes), transformed by its
// node hierarchy. `crease_degrees` is as for load_model(). Throws InputError.
Mesh mesh_of(const aiScene& source, std::optional<double> crease_degrees,
             ModelMaterials& materials);

}  // namespace mpitrace
