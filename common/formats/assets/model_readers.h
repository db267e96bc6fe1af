#pragma once

#include "common/formats/assets/model_file.h"
#include "common/formats/geometry/polygon_mesh.h"

// There is a reader for each model format (docs/meshes.md). It loads the images of the materials
// that faces use, and throws InputError with the bare cause. Its colours are encoded for a display.
namespace mpitrace {

PolygonMesh read_obj(ModelFile& model);
PolygonMesh read_ply(ModelFile& model);
PolygonMesh read_stl(ModelFile& model);
// This reads .glb files too.
PolygonMesh read_gltf(ModelFile& model);

}  // namespace mpitrace
