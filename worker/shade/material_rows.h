#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/row.h"

namespace mpitrace {

inline constexpr int kMaterialRowsLog2 = 2;
inline constexpr int kFinishRowsLog2 = 3;

enum FinishRow : int {
  // With Fresnel's share.
  kTintRow,
  // With the Metal.
  kPassesRow,
  // The opacity, 1 if it fades, 1 if it is opaque at the rim, and 1 if it is fogged.
  kOpacityRow,
  // The outline and its power, then the bits of the first clip and of the count.
  kOutlineRow,
  // With 1 if there are checks.
  kChecksRow,
  // Along u and v, the relief, and 1 if there is any pattern.
  kTilesRow,
  // Two image_row()s.
  kTextureRow,
  kBumpRow,
};

// What the scene's renderer makes of a material.
Material as_rendered(Material material, const TraceRules& rules);

// The materials' records, with the scene's ambient light folded in.
std::vector<Row> pack_materials(const Scene& scene);
std::vector<Row> pack_finishes(const Scene& scene);

// The width and height, 1 if there is an image at all, and the bits of its first byte's place.
Row image_row(const Scene& scene, TextureNumber number);

// Whether shadow rays must do more at a surface than stop.
bool is_veil(const Material& material, const TraceRules& rules);

}  // namespace mpitrace
