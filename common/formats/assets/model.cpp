// Reads OBJ, STL and glTF models through Assimp, and PLY with our own parser (docs/meshes.md).

#include "common/formats/assets/model.h"

#include <assimp/Importer.hpp>

#include "common/formats/assets/model_faces.h"
#include "common/formats/assets/model_files.h"
#include "common/formats/assets/ply_model.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

struct Imported {
  std::unique_ptr<const aiScene> source;
  SanitizedObj::Notes notes{};
};

Imported import_model(const std::filesystem::path& path, ModelKind kind, Sources& sources) {
  if (kind == ModelKind::kPly) {
    const PlyFile file = parse_ply(sources.read_binary(path));
    return {ply_model(file)};
  }
  Assimp::Importer importer;
  // The importer takes ownership of its IO handler.
  auto* const files = new ModelFiles(path, kind, sources);
  importer.SetIOHandler(files);
  if (importer.ReadFile(without_gzip_suffix(path).string(), 0) == nullptr)
    throw InputError(importer.GetErrorString());
  return {std::unique_ptr<const aiScene>(importer.GetOrphanedScene()), files->notes()};
}

}  // namespace

Model load_model(const std::filesystem::path& path, std::optional<double> crease_degrees,
                 ReadContext& context, SourceSpan place) try {
  const std::optional<ModelKind> kind = named_by_extension<ModelKind>(without_gzip_suffix(path));
  if (!kind) throw InputError(unknown_extension<ModelKind>(path));
  context.sources.register_binary(path);
  try {
    const auto [source, notes] = import_model(path, *kind, context.sources);
    if (!notes.warning.empty()) context.diagnostics.warn(place, notes.warning);
    std::vector folders = {path.parent_path()};
    folders.insert(folders.end(), notes.folders.begin(), notes.folders.end());
    ModelMaterials materials(*source, notes.uv_transforms, std::move(folders), context, place);
    Mesh mesh = mesh_of(*source, crease_degrees, materials);
    return {std::move(mesh), materials.used()};
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
} catch (const InputError& error) {
  throw SyntaxError(place, error.what());
}

}  // namespace mpitrace
