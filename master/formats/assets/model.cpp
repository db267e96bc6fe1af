#include "master/formats/assets/model.h"

#include <assimp/Importer.hpp>

#include "master/formats/assets/gltf_check.h"
#include "master/formats/assets/model_faces.h"
#include "master/formats/assets/model_files.h"
#include "master/formats/assets/ply_check.h"
#include "master/text/extension.h"

namespace mpitrace {
namespace {

Model import_model(const std::filesystem::path& path, ModelKind kind,
                   std::optional<double> crease_degrees, Reading& reading, Place place) {
  if (kind == ModelKind::kPly) check_ply_is_whole(path);
  if (kind == ModelKind::kGltf || kind == ModelKind::kGlb)
    check_gltf_is_shallow(path, kind == ModelKind::kGlb);
  Assimp::Importer importer;
  // The importer owns it.
  auto* const files = new ModelFiles(path, kind, reading.sources);
  importer.SetIOHandler(files);
  const aiScene* source = importer.ReadFile(path.string(), 0);
  if (source == nullptr) throw InputError(importer.GetErrorString());
  const PlainObj::Notes notes = files->finish();
  if (!notes.warning.empty()) reading.diagnostics.warn(place, notes.warning);

  ModelMaterials materials(*source, notes.image_maps, path.parent_path(), reading, place);
  Mesh mesh = mesh_of(*source, crease_degrees, materials);
  return {std::move(mesh), materials.used()};
}

}  // namespace

Model load_model(const std::filesystem::path& path, std::optional<double> crease_degrees,
                 Reading& reading, Place place) try {
  const std::optional<ModelKind> kind = named_by_extension<ModelKind>(path);
  if (!kind) throw InputError(unknown_extension<ModelKind>(path));
  reading.sources.note_binary(path);
  try {
    return import_model(path, *kind, crease_degrees, reading, place);
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
} catch (const InputError& error) {
  throw SyntaxError(place, error.what());
}

}  // namespace mpitrace
