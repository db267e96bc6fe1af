#pragma once

#include <array>
#include <optional>

#include "common/scene/scene.h"

namespace mpitrace {

// A triangle with values at its corners, which are blended over it.
struct Facet {
  using Values = std::array<Vec3, 3>;

  Values corners;
  std::optional<Values> normals{};
  // They multiply the paint's.
  std::optional<Values> colours{};
  // u and v.
  std::optional<Values> uv_mapping{};
};

// With its corners in the order that its normals ask for, and without values that are no numbers
// or normals that add nothing.
Facet tidied(Facet facet);

// Returns false, and adds nothing, if it has no area.
bool add_facet(const Facet& facet, Appearance appearance, Shapes& shapes);

// Adds a copy of each of the mesh's triangles, where the placement puts it.
void add_instance_copy(const Mesh& mesh, const Instance& instance, Shapes& shapes);

}  // namespace mpitrace
