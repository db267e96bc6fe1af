#include "common/formats/gltf/skinning.h"

namespace mpitrace {
namespace {

// Returns sum + map * weight, as matrices.
Affine add_weighted(const Affine& sum, const Affine& map, double weight) {
  return {sum.x + map.x * weight, sum.y + map.y * weight, sum.z + map.z * weight,
          sum.origin + map.origin * weight};
}

}  // namespace

std::vector<Affine> skinned_maps(GltfNodes& nodes, std::size_t node, const GltfPrimitive& primitive,
                                 ModelFile& model) try {
  const GltfValue skin = nodes[node]["skin"];
  if (!skin || !primitive.plain_attribute("JOINTS_0")) return {};
  const std::vector<Affine>& joint_maps = nodes.joint_maps(skin);
  constexpr Affine kZero{{}, {}, {}, {}};
  std::vector maps(primitive.vertices.size(), kZero);
  std::vector<double> totals(maps.size());
  for (int set = 0;; ++set) {
    const SharedAccessor joints = primitive.plain_attribute(fmt::format("JOINTS_{}", set));
    const SharedAccessor weights = primitive.plain_attribute(fmt::format("WEIGHTS_{}", set));
    if (!joints || !weights) break;
    for (std::size_t i = 0; i < maps.size(); ++i) {
      const std::array joint = joints->at<4>(primitive.vertices[i]);
      const std::array weight = weights->at<4>(primitive.vertices[i]);
      for (std::size_t k = 0; k < joint.size(); ++k) {
        if (!(weight[k] > 0 && weight[k] < kMaxMagnitude)) continue;
        if (!(joint[k] >= 0 && joint[k] < static_cast<double>(joint_maps.size())))
          throw InputError("a vertex names a joint that is not there");
        maps[i] = add_weighted(maps[i], joint_maps[static_cast<std::size_t>(joint[k])], weight[k]);
        totals[i] += weight[k];
      }
    }
  }
  // Rounded weights need not sum to 1. A vertex without any follows the node.
  const Affine of_node = nodes.copy_to_world(node, 0);
  for (std::size_t i = 0; i < maps.size(); ++i)
    maps[i] = totals[i] > 0 ? add_weighted(kZero, maps[i], 1 / totals[i]) : of_node;
  return maps;
} catch (const InputError& error) {
  model.note(fmt::format("a skin is left out: {}", error.what()));
  return {};
}

}  // namespace mpitrace
