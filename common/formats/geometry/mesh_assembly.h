#pragma once

#include "common/formats/geometry/polygon_mesh.h"
#include "common/formats/geometry/triangle_mesh.h"

namespace mpitrace {

// Splits the polygons into indexed triangles, in their order, and frees them on the way. Triangles
// without area and unused points are left out, and so are a triangle's normals, colours or texture
// coordinates if one is not finite. Throws InputError.
TriangleMesh assemble_mesh(PolygonMesh polygons, int threads);

}  // namespace mpitrace
