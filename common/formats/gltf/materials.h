#pragma once

#include "common/formats/geometry/polygon_mesh.h"
#include "common/formats/gltf/textures.h"

namespace mpitrace {

// A converted material, and what it needs of its primitives' vertices.
struct GltfMaterialUse {
  // This indexes GltfMaterials::used().
  std::uint32_t number = 0;
  // These are the file's numbers of the first and any second UV coordinates.
  std::vector<std::uint32_t> uv_sets;
  bool needs_alpha = false;
  bool needs_tangents = false;
};

// Turns a glTF file's materials into ours.
class GltfMaterials {
 public:
  explicit GltfMaterials(GltfDocument& document) : document_(document), textures_(document) {}

  // An absent `index` gives glTF's default material. Throws InputError.
  const GltfMaterialUse& use(const GltfValue& index, bool has_vertex_alpha);
  const std::vector<ModelMaterial>& used() const { return used_; }

 private:
  GltfDocument& document_;
  GltfTextures textures_;
  std::map<std::pair<std::optional<std::size_t>, bool>, GltfMaterialUse> uses_;
  std::vector<ModelMaterial> used_;
};

// Returns a linear colour as a display shows it, which is how images and the other formats give
// theirs.
Rgb display_colour(Vec3 linear);

}  // namespace mpitrace
