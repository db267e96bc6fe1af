#pragma once

#include <assimp/scene.h>

#include <memory>

#include "common/formats/assets/ply_file.h"

namespace mpitrace {

// Converts a PLY file to the form that Assimp's importers produce. Assimp's own PLY importer
// misreads triangle strips, texture seams, unknown elements, and the one binary file in 256 whose
// data start with a line feed. Throws InputError.
std::unique_ptr<aiScene> ply_model(const PlyFile& file);

}  // namespace mpitrace
