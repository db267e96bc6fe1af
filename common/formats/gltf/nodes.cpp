#include "common/formats/gltf/nodes.h"

namespace mpitrace {
namespace {

constexpr std::array<double, 16> kIdentityMatrix = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
constexpr std::array<double, 4> kNoRotation = {0, 0, 0, 1};
constexpr std::array<double, 3> kNoScale = {1, 1, 1};

// The matrix is in column-major order.
Affine affine_of(const std::array<double, 16>& matrix) {
  const auto column = [&](std::size_t i) {
    return Vec3{matrix[4 * i], matrix[4 * i + 1], matrix[4 * i + 2]};
  };
  return {column(0), column(1), column(2), column(3)};
}

// Scales, then rotates by the quaternion, which may have any length, and then translates.
Affine affine_of(const std::array<double, 3>& translation, const std::array<double, 4>& quaternion,
                 const std::array<double, 3>& scale) {
  const Vec3 axis{quaternion[0], quaternion[1], quaternion[2]};
  const double norm = dot(axis, axis) + quaternion[3] * quaternion[3];
  const auto rotated = [&](Vec3 vector) {
    const Vec3 twist = cross(axis, vector) * (norm > 0 ? 2 / norm : 0);
    return vector + twist * quaternion[3] + cross(axis, twist);
  };
  return {rotated({scale[0], 0, 0}),
          rotated({0, scale[1], 0}),
          rotated({0, 0, scale[2]}),
          {translation[0], translation[1], translation[2]}};
}

}  // namespace

GltfNodes::GltfNodes(GltfDocument& document, GltfAccessors& accessors)
    : document_(document),
      accessors_(accessors),
      nodes_(document.root()["nodes"]),
      parents_(nodes_.size()),
      to_world_(nodes_.size()) {
  for (std::size_t node = 0; node < parents_.size(); ++node) {
    for (const GltfValue& child : nodes_.element(node)["children"].elements()) {
      if (std::exchange(parents_[child.index_in(nodes_)], node))
        throw InputError("a node has two parents, which glTF forbids");
    }
  }
  // This also finds cycles.
  for (std::optional<std::size_t> ancestor : parents_) {
    for (std::size_t depth = 2; ancestor; ancestor = parents_[*ancestor]) {
      if (depth++ > kMaxModelNesting)
        throw InputError(fmt::format("its nesting is beyond the limit of {}", kMaxModelNesting));
    }
  }
}

std::vector<std::size_t> GltfNodes::in_scene() const {
  std::vector<std::size_t> order;
  std::vector<bool> is_listed(parents_.size());
  const std::function<void(std::size_t)> visit = [&](std::size_t node) {
    if (is_listed[node]) return;
    is_listed[node] = true;
    order.push_back(node);
    for (const GltfValue& child : nodes_.element(node)["children"].elements()) visit(child.whole());
  };
  const GltfValue scenes = document_.root()["scenes"];
  if (scenes.size() > 1) document_.model.leave_out("its other scenes");
  const GltfValue chosen = document_.root()["scene"];
  if (const GltfValue scene = scenes.element(chosen ? chosen.index_in(scenes) : 0)) {
    for (const GltfValue& root : scene["nodes"].elements()) visit(root.index_in(nodes_));
    return order;
  }
  for (std::size_t node = 0; node < parents_.size(); ++node) {
    if (!parents_[node]) visit(node);
  }
  return order;
}

const Affine& GltfNodes::to_world(std::size_t node) {
  std::optional<Affine>& known = to_world_[node];
  if (known) return *known;
  const GltfValue source = nodes_.element(node);
  const Affine local = source["matrix"] ? affine_of(source["matrix"].numbers(kIdentityMatrix))
                                        : affine_of(source["translation"].numbers<3>({}),
                                                    source["rotation"].numbers(kNoRotation),
                                                    source["scale"].numbers(kNoScale));
  const std::optional<std::size_t> parent = parents_[node];
  return known.emplace(parent ? to_world(*parent) * local : local);
}

std::array<SharedAccessor, 3> GltfNodes::instancing(std::size_t node) {
  const GltfValue arrays = nodes_.element(node).extension("EXT_mesh_gpu_instancing")["attributes"];
  return {accessors_.find(arrays["TRANSLATION"]), accessors_.find(arrays["ROTATION"]),
          accessors_.find(arrays["SCALE"])};
}

std::size_t GltfNodes::copies(std::size_t node) {
  std::optional<std::size_t> count;
  for (const SharedAccessor& array : instancing(node)) {
    if (array) count = std::min(count.value_or(SIZE_MAX), array->checked_count());
  }
  return count.value_or(1);
}

Affine GltfNodes::copy_to_world(std::size_t node, std::size_t copy) {
  const auto [translations, rotations, scales] = instancing(node);
  if (!translations && !rotations && !scales) return to_world(node);
  const auto element = [&](const SharedAccessor& array, auto otherwise) {
    return array ? array->at(copy, otherwise) : otherwise;
  };
  return to_world(node) * affine_of(element(translations, std::array<double, 3>{}),
                                    element(rotations, kNoRotation), element(scales, kNoScale));
}

const std::vector<Affine>& GltfNodes::joint_maps(const GltfValue& skin_index) {
  const GltfValue skin = document_.element("skins", skin_index);
  if (const auto known = joint_maps_.find(skin_index.whole()); known != joint_maps_.end())
    return known->second;
  const GltfValue joints = skin.required("joints");
  const SharedAccessor inverses = accessors_.find(skin["inverseBindMatrices"]);
  if (inverses && (inverses->count < joints.size() || inverses->components != 16))
    throw InputError("it has not one inverse bind matrix for each joint");
  std::vector<Affine> maps(joints.size());
  for (std::size_t i = 0; i < maps.size(); ++i)
    maps[i] = to_world(joints.element(i).index_in(nodes_)) *
              affine_of(inverses ? inverses->at<16>(i) : kIdentityMatrix);
  return joint_maps_[skin_index.whole()] = std::move(maps);
}

}  // namespace mpitrace
