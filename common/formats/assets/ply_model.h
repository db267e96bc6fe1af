#pragma once

#include <assimp/scene.h>

#include <memory>

#include "common/formats/assets/ply_file.h"

namespace mpitrace {

// In the form of Assimp's importers. Its own for PLY misreads strips, seams in an image, elements
// that it does not know, and one binary file in 256, whose data start with a line feed.
// Throws InputError.
std::unique_ptr<aiScene> ply_model(const PlyFile& file);

}  // namespace mpitrace
