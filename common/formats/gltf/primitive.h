#pragma once

#include "common/base/renumbering.h"
#include "common/formats/gltf/draco.h"

namespace mpitrace {

// One attribute of a primitive's vertices, under some weights of its morph targets.
struct MorphedAttribute {
  explicit operator bool() const { return base != nullptr; }

  // Components that the attribute lacks stay as given.
  template <std::size_t N>
  std::array<double, N> at(std::size_t vertex, std::array<double, N> values = {}) const {
    if (base) values = base->at(vertex, values);
    for (const auto& [target, weight] : targets) {
      const std::array displacement = target->template at<N>(vertex);
      for (std::size_t i = 0; i < N; ++i) values[i] += weight * displacement[i];
    }
    return values;
  }

  Vec3 vector_at(std::size_t vertex) const {
    const auto [x, y, z] = at<3>(vertex);
    return {x, y, z};
  }

  SharedAccessor base;
  std::vector<std::pair<SharedAccessor, double>> targets{};
};

// The triangles of a mesh's primitive, and the vertices that they use. Primitives often share all
// of a file's vertices. All functions throw InputError.
class GltfPrimitive {
 public:
  // These are glTF's codes.
  enum Mode : std::uint8_t { kPoints, kTriangles = 4, kStrip, kFan };

  GltfPrimitive(GltfDocument& document, GltfAccessors& accessors, const GltfValue& primitive);

  // Returns the number of the primitive's vertices, used or not, or 0 if it is no surface.
  std::size_t all_vertices() const { return all_vertices_; }
  // Fills in `vertices` and `corners`. `numbers` must serve all_vertices(), and is left clear.
  // Returns how many triangles name a vertex that is not there, or lack a corner.
  std::size_t list_triangles(Renumbering& numbers);

  // `weights` is an array with a number for each morph target, or absent.
  MorphedAttribute attribute(const std::string& name, const GltfValue& weights) const;
  // An attribute that the primitive lacks gives null.
  SharedAccessor plain_attribute(const std::string& name) const;

  GltfValue source;
  // These index the attributes.
  UninitializedVector<std::uint32_t> vertices;
  // These index `vertices`, three for each triangle.
  UninitializedVector<std::uint32_t> corners;

 private:
  SharedAccessor checked(SharedAccessor values, const std::string& name) const;

  GltfAccessors& accessors_;
  std::size_t mode_;
  DracoArrays draco_;
  std::size_t all_vertices_ = 0;
};

}  // namespace mpitrace
