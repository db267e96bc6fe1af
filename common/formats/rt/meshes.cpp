#include "common/formats/rt/meshes.h"

#include <fmt/format.h>

#include "common/formats/limits.h"

namespace mpitrace {

RtMeshes::Entry& RtMeshes::entry_for(RtLine& line, SourceSpan field) {
  const std::filesystem::path path = line.path_in(field, "the model");
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::canonical(path, ignored);
  if (const auto known = entry_indices_.find(real); known != entry_indices_.end()) {
    context_.sources.register_alias(path, real);
    return entries_[known->second];
  }
  entries_.push_back({load_model(path, context_, field)});
  entry_indices_[real] = entries_.size() - 1;
  return entries_.back();
}

void RtMeshes::mesh(RtLine& line) {
  const SourceSpan file = line.take();
  Use use{RtPlacement(line)};

  std::optional<double> crease_degrees;
  MaterialPairs pairs;
  while (!line.peek().empty()) {
    const SourceSpan field = line.take();
    const std::optional<Pair> pair = pair_in(field);
    if (pair && pair->has_key("smooth")) {
      crease_degrees = angle_field(pair->value, "smooth");
    } else if (!use.read_pair(field) && !pairs.read(field, line)) {
      line.ignore(field);
    }
  }
  Entry& entry = entry_for(line, file);
  if (use.scale == 0) return context_.builder.skip_empty({{}, use.place});
  use.check_size(entry.model.triangles.box, context_.settings.conventions);
  if (++use_count_ > kMaxInstances)
    throw LimitError(use.place, "the number of mesh lines", kMaxInstances);
  const auto [copy, is_new] = entry.first_materials.try_emplace(pairs);
  if (is_new) material_count_ += entry.model.materials.size();
  if (material_count_ > kMaxMaterials)
    throw LimitError(use.place, "the number of materials", kMaxMaterials);
  use.first_material = &copy->second;
  const auto [angle, is_new_angle] =
      entry.angle_indices.try_emplace(crease_degrees, entry.angles.size());
  if (is_new_angle) entry.angles.push_back(crease_degrees);
  entry.uses.resize(entry.angles.size());
  entry.uses[angle->second].push_back(use);
}

void RtMeshes::finish() {
  if (context_.diagnostics.is_full()) return;
  std::vector<Material>& materials = context_.builder.scene.materials;
  const int threads = context_.options.threads;
  for (Entry& entry : entries_) {
    undo_gamma(context_.settings.encoding.gamma, threads, entry.model);
    for (auto& [pairs, first] : entry.first_materials) {
      first = materials.size();
      for (const Material& own : entry.model.materials)
        materials.push_back(materials_.applied(pairs, own));
    }
    for (auto& [mesh, angles] :
         shaded_meshes(std::move(entry.model.triangles), entry.angles, threads)) {
      std::vector<InstanceDeclaration> instances;
      for (std::uint32_t set = 0; set < angles.size(); ++set) {
        for (const Use& use : entry.uses[angles[set]]) {
          instances.push_back({{use.to_world(mesh.box, context_.settings.conventions), 0, set,
                                *use.first_material, use.colour},
                               use.place});
        }
      }
      context_.builder.add_mesh(std::move(mesh), instances, threads);
    }
  }
}

}  // namespace mpitrace
