#include "common/formats/assets/model.h"

#include "common/formats/assets/model_readers.h"
#include "common/formats/geometry/mesh_assembly.h"
#include "common/formats/text/extension.h"

namespace mpitrace {

Model load_model(const std::filesystem::path& path, ReadContext& context, SourceSpan place) try {
  // ModelKind indexes this table.
  constexpr std::array kReaders = {read_obj, read_ply, read_stl, read_gltf, read_gltf};
  const std::optional<ModelKind> kind = named_by_extension<ModelKind>(without_gzip_suffix(path));
  if (!kind) throw InputError(unknown_extension<ModelKind>(path));
  context.sources.register_binary(path);
  try {
    PolygonMesh polygons = kReaders[static_cast<std::size_t>(*kind)](path, context, place);
    Model model;
    for (const ModelMaterial& each : polygons.materials) model.materials.push_back(each.material);
    model.triangles = assemble_mesh(std::move(polygons), context.options.threads);
    return model;
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
} catch (const InputError& error) {
  throw SyntaxError(place, error.what());
}

}  // namespace mpitrace
