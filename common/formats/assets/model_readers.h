#pragma once

#include <filesystem>

#include "common/formats/geometry/polygon_mesh.h"
#include "common/formats/read_context.h"

// There is a reader for each model format (docs/meshes.md). It loads the images of the materials
// that faces use. Its warnings point at `place`, and it throws InputError with the bare cause.
namespace mpitrace {

PolygonMesh read_obj(const std::filesystem::path& path, ReadContext& context, SourceSpan place);
PolygonMesh read_ply(const std::filesystem::path& path, ReadContext& context, SourceSpan place);
PolygonMesh read_stl(const std::filesystem::path& path, ReadContext& context, SourceSpan place);
// This reads .glb files too.
PolygonMesh read_gltf(const std::filesystem::path& path, ReadContext& context, SourceSpan place);

}  // namespace mpitrace
