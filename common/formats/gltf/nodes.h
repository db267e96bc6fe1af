#pragma once

#include <optional>

#include "common/formats/gltf/accessor.h"
#include "common/math/affine.h"

namespace mpitrace {

// The hierarchy of a glTF file's nodes, in its rest pose. All functions throw InputError.
class GltfNodes {
 public:
  GltfNodes(GltfDocument& document, GltfAccessors& accessors);

  // Returns the nodes of the file's scene, each before its children.
  std::vector<std::size_t> in_scene() const;
  GltfValue operator[](std::size_t node) const { return nodes_.element(node); }

  // Returns how often the node shows its mesh, and the transform of each of those copies.
  std::size_t copies(std::size_t node);
  Affine copy_to_world(std::size_t node, std::size_t copy);

  // Returns the transform that each joint of the skin gives to its vertices.
  const std::vector<Affine>& joint_maps(const GltfValue& skin_index);

 private:
  const Affine& to_world(std::size_t node);
  // These are the translations, rotations and scales of EXT_mesh_gpu_instancing. Any may be null.
  std::array<SharedAccessor, 3> instancing(std::size_t node);

  GltfDocument& document_;
  GltfAccessors& accessors_;
  GltfValue nodes_;
  std::vector<std::optional<std::size_t>> parents_;
  std::vector<std::optional<Affine>> to_world_;
  std::map<std::size_t, std::vector<Affine>> joint_maps_;
};

}  // namespace mpitrace
