#include "common/formats/rt/meshes.h"

#include <fmt/format.h>

#include "common/formats/limits.h"
#include "common/scene/bounds.h"

namespace mpitrace {
namespace {

// Returns a rotation about x, then y, then z.
Affine euler_rotation(Vec3 degrees) {
  return rotation({0, 0, 1}, radians(degrees.z)) * rotation({0, 1, 0}, radians(degrees.y)) *
         rotation({1, 0, 0}, radians(degrees.x));
}

}  // namespace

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
  Use use;
  use.place = line.keyword();
  const SourceSpan file = line.take();
  if (!line.peek().empty() && !looks_numeric(line.peek()) && !pair_in(line.peek())) {
    throw SyntaxError(line.peek(), "expected the position or key=value; quote a path with spaces");
  }
  if (looks_numeric(line.peek())) use.position = line.point("the position");
  if (looks_numeric(line.peek())) use.orientation = euler_rotation(line.point("the rotation"));
  if (line.next_is_number()) use.scale = line.size("the scale");
  if (looks_numeric(line.peek())) use.colour = line.colour();
  std::optional<double> crease_degrees;
  MaterialPairs pairs;
  while (!line.peek().empty()) {
    const SourceSpan field = line.take();
    const std::optional<Pair> pair = pair_in(field);
    if (pair && pair->has_key("fit")) {
      use.fit = non_negative_field(pair->value, "fit");
    } else if (pair && pair->has_key("smooth")) {
      crease_degrees = angle_field(pair->value, "smooth");
    } else if (!pairs.read(field, line)) {
      line.ignore(field);
    }
  }
  Entry& entry = entry_for(line, file);
  if (use.scale == 0) return context_.builder.skip_empty({{}, use.place});
  const Box& box = entry.model.triangles.box;
  const double size = max_abs(bounds(box, to_world(use, box)).size());
  if (size > kMaxMagnitude || size < 1 / kMaxMagnitude) {
    throw SyntaxError(use.place,
                      fmt::format("the model's size is beyond the limits of {:g} and {:g}",
                                  1 / kMaxMagnitude, kMaxMagnitude));
  }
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

Affine RtMeshes::to_world(const Use& use, const Box& box) const {
  const double scale = use.scale * (use.fit > 0 ? use.fit / max_abs(box.size()) : 1);
  // Models are right-handed, and must not come out mirrored.
  const double depth =
      context_.settings.conventions.handedness == Handedness::kLeft ? -scale : scale;
  Affine map = use.orientation * Affine{{scale, 0, 0}, {0, scale, 0}, {0, 0, depth}, {}};
  const Box turned = bounds(box, map);
  const Vec3 foot = use.fit > 0 ? Vec3{turned.centre().x, turned.low.y, turned.centre().z} : Vec3{};
  map.origin = use.position - foot;
  return map;
}

void RtMeshes::finish() {
  if (context_.diagnostics.is_full()) return;
  std::vector<Material>& materials = context_.builder.scene.materials;
  for (Entry& entry : entries_) {
    for (auto& [pairs, first] : entry.first_materials) {
      first = materials.size();
      for (const Material& own : entry.model.materials)
        materials.push_back(materials_.applied(pairs, own));
    }
    const int threads = context_.options.threads;
    for (auto& [mesh, angles] :
         shaded_meshes(std::move(entry.model.triangles), entry.angles, threads)) {
      std::vector<InstanceDeclaration> instances;
      for (std::uint32_t set = 0; set < angles.size(); ++set) {
        for (const Use& use : entry.uses[angles[set]]) {
          instances.push_back(
              {{to_world(use, mesh.box), 0, set, *use.first_material, use.colour}, use.place});
        }
      }
      context_.builder.add_mesh(std::move(mesh), instances, threads);
    }
  }
}

}  // namespace mpitrace
