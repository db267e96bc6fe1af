#include "common/formats/gltf/primitive.h"

#include "common/formats/geometry/polygon_mesh.h"
#include "common/formats/text/words.h"

namespace mpitrace {

GltfPrimitive::GltfPrimitive(GltfDocument& document, GltfAccessors& accessors,
                             const GltfValue& primitive)
    : source(primitive), accessors_(accessors), mode_(source["mode"].whole(kTriangles)) {
  const GltfValue points = source.required("attributes")["POSITION"];
  if (mode_ < kTriangles || mode_ > kFan || !points) {
    document.model.leave_out(mode_ == kPoints     ? "its points"
                             : mode_ < kTriangles ? "its lines"
                             : points             ? "a primitive of an unknown mode"
                                                  : "a primitive without POSITION");
    return;
  }
  document.list_extensions(source);
  if (const GltfValue compressed = source.extension("KHR_draco_mesh_compression")) {
    draco_ = decode_draco(document, source, compressed);
    mode_ = kTriangles;
  }
  const auto decoded = draco_.attributes.find("POSITION");
  all_vertices_ = (decoded != draco_.attributes.end() ? decoded->second : accessors.find(points))
                      ->checked_count();
  check_model_size(all_vertices_, "vertices");
}

std::size_t GltfPrimitive::list_triangles(Renumbering& numbers) {
  const SharedAccessor indices =
      draco_.indices ? draco_.indices : accessors_.find(source["indices"]);
  const std::size_t count = indices ? indices->checked_count() : all_vertices_;
  const auto vertex_at = [&](std::size_t corner) {
    return indices ? indices->at<1>(corner)[0] : static_cast<double>(corner);
  };
  const auto exists = [&](double vertex) {
    return vertex >= 0 && vertex < static_cast<double>(all_vertices_);
  };
  const bool is_list = mode_ == kTriangles;
  std::size_t dropped = (is_list ? count % 3 != 0 : count > 0 && count < 3) ? 1 : 0;
  corners.reserve(is_list ? count : 3 * count);
  for (std::size_t first = 0; first + 2 < count; first += is_list ? 3 : 1) {
    std::array at = {vertex_at(mode_ == kFan ? 0 : first), vertex_at(first + 1),
                     vertex_at(first + 2)};
    if (mode_ == kStrip && first % 2 == 1) std::swap(at[1], at[2]);
    // Strips are joined by triangles that repeat a corner.
    if (!is_list && (at[0] == at[1] || at[1] == at[2] || at[0] == at[2])) continue;
    if (!std::ranges::all_of(at, exists)) {
      ++dropped;
      continue;
    }
    for (const double vertex : at)
      corners.push_back(numbers.number_of(static_cast<std::uint32_t>(vertex)));
  }
  vertices = numbers.used();
  numbers.clear();
  return dropped;
}

SharedAccessor GltfPrimitive::checked(SharedAccessor values, const std::string& name) const {
  if (values && values->count != all_vertices_)
    throw InputError(in_quotes(name) + " has not one value for each vertex");
  return values;
}

SharedAccessor GltfPrimitive::plain_attribute(const std::string& name) const {
  const auto decoded = draco_.attributes.find(name);
  return checked(decoded != draco_.attributes.end() ? decoded->second
                                                    : accessors_.find(source["attributes"][name]),
                 name);
}

MorphedAttribute GltfPrimitive::attribute(const std::string& name, const GltfValue& weights) const {
  MorphedAttribute attribute{plain_attribute(name)};
  const GltfValue targets = source["targets"];
  for (std::size_t i = 0; attribute && i < std::min(weights.size(), targets.size()); ++i) {
    const double weight = weights.element(i).number(0);
    const GltfValue index = targets.element(i)[name];
    if (weight != 0 && index)
      attribute.targets.emplace_back(checked(accessors_.find(index), name), weight);
  }
  return attribute;
}

}  // namespace mpitrace
