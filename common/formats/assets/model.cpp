#include "common/formats/assets/model.h"

#include "common/formats/assets/model_materials.h"
#include "common/formats/assets/model_readers.h"
#include "common/formats/geometry/mesh_assembly.h"
#include "common/formats/text/extension.h"
#include "common/image/quantizer.h"

namespace mpitrace {

Model load_model(const std::filesystem::path& path, ReadContext& context, SourceSpan place) try {
  // ModelKind indexes this table.
  constexpr std::array kReaders = {read_obj, read_ply, read_stl, read_gltf, read_gltf};
  const std::optional<ModelKind> kind = named_by_extension<ModelKind>(without_gzip_suffix(path));
  if (!kind) throw InputError(unknown_extension<ModelKind>(path));
  context.sources.register_binary(path);
  try {
    ModelFile file(path, context, place);
    PolygonMesh polygons = kReaders[static_cast<std::size_t>(*kind)](file);
    Model model;
    for (const ModelMaterial& each : polygons.materials) model.materials.push_back(each.material);
    model.triangles = assemble_mesh(std::move(polygons), context.options.threads);
    file.drop_faces(model.triangles.faces_without_area, "with no area");
    file.note_what_is_left_out();
    context.has_models = true;
    return model;
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
} catch (const InputError& error) {
  throw SyntaxError(place, error.what());
}

void undo_gamma(Gamma gamma, int threads, Model& model) {
  if (gamma.is_linear()) return;
  const auto linearise = [&](Rgb& colour) {
    for (float* value : {&colour.r, &colour.g, &colour.b})
      *value = clamped_value(to_linear(std::max(*value, 0.0F), gamma));
  };
  for (Material& material : model.materials) {
    linearise(material.emission);
    linearise(material.extended.tint);
    linearise(material.extended.mirror_tint);
    if (material.transmit == 0 || material.extended.opacity < 1) continue;
    Rgb filter = material.shadow_transmittance * (1 / material.transmit);
    linearise(filter);
    material.shadow_transmittance = filter * material.transmit;
  }
  ShapeBlock& block = model.triangles.block;
  parallel_for(threads, block.palette.size(), kMeshGrain,
               [&](std::size_t i) { linearise(block.palette[i].colour); });
  parallel_for(threads, block.indexed.colours.size(), kMeshGrain,
               [&](std::size_t i) { linearise(block.indexed.colours[i]); });
}

}  // namespace mpitrace
