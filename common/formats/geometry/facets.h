#pragma once

#include <array>
#include <optional>

#include "common/scene/scene.h"

namespace mpitrace {

// A triangle with optional vertex attributes, which are interpolated over it.
struct Facet {
  using Values = std::array<Vec3, 3>;

  Values corners;
  std::optional<Values> normals{};
  // The vertex colours multiply the appearance's colour.
  std::optional<Values> colours{};
};

// Adds an indexed triangle. Returns false, and adds nothing, if the facet has no area.
bool add_facet(const Facet& facet, Appearance appearance, Shapes& shapes);

// Adds the mesh's triangles, transformed to world space by the instance.
void add_instance_copy(Mesh mesh, const Instance& instance, int threads, Shapes& shapes);

}  // namespace mpitrace
