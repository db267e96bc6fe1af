#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/row.h"

namespace mpitrace {

inline constexpr int kMaterialRowsLog2 = 2;

// The materials' records, with the scene's ambient light and its renderer folded in.
inline std::vector<Row> pack_materials(const Scene& scene) {
  const Renderer renderer = scene.rules.renderer;
  std::vector<Row> rows;
  for (Material material : scene.materials) {
    if (renderer == Renderer::kFlat) material = {.ambient = 0, .diffuse = 0, .emit = 1};
    if (renderer != Renderer::kWhitted) {
      material.shadows = Toggle::kOff;
      material.reflect = material.transmit = 0;
    }
    rows.push_back(make_row(scene.rules.ambient * material.ambient, material.diffuse));
    rows.push_back(make_row(material.specular, material.shininess));
    rows.push_back({material.reflect, material.transmit, material.ior, material.emit});
    rows.push_back(make_row(material.glow, material.shadows == Toggle::kOn ? 1 : 0));
  }
  return rows;
}

}  // namespace mpitrace
