#include "worker/render/build_meshes.h"

#include <algorithm>
#include <bit>

#include "common/scene/bounds.h"
#include "worker/shade/material_records.h"

namespace mpitrace {
namespace {

std::span<const Material> materials_of(const Scene& scene, const Instance& instance) {
  return {&scene.materials[instance.first_material], scene.meshes[instance.mesh].materials};
}

// Returns a mesh's object space: centred on its box, and scaled by a power of two to a size near 1.
KernelSpace space_around(const Box& box) {
  return {box.centre(), std::ldexp(1, -std::ilogb(max_abs(box.size())))};
}

void add_geometries(const Scene& scene, const Kernel& kernel, int threads, BuiltScene& built) {
  std::vector<std::vector<bool>> needs_uv;
  for (const Mesh& mesh : scene.meshes) needs_uv.emplace_back(mesh.materials);
  for (const Instance& instance : scene.instances) {
    const std::span<const Material> materials = materials_of(scene, instance);
    for (std::size_t i = 0; i < materials.size(); ++i) {
      if (materials[i].extended.has_pattern()) needs_uv[instance.mesh][i] = true;
    }
  }

  std::vector<SharedSpan<Vec4f>> parts{built.opaque.shapes.records};
  std::size_t used = parts[0].size();
  for (std::size_t i = 0; i < scene.meshes.size(); ++i) {
    const Mesh& mesh = scene.meshes[i];
    PackedShapes packed =
        kernel.pack(mesh, space_around(mesh.box), {threads, false, used, needs_uv[i]});
    packed.geometry.bvh = build_bvh(std::move(packed.prims), kernel.node_width, threads);
    used += parts.emplace_back(packed.geometry.records).size();
    built.instanced.meshes.push_back(std::move(packed.geometry));
  }
  UninitializedVector<Vec4f> records(used);
  auto end = records.begin();
  for (const SharedSpan<Vec4f>& part : parts) end = std::copy(part.begin(), part.end(), end);
  built.opaque.shapes.records = std::move(records);
  for (Geometry& mesh : built.instanced.meshes) mesh.records = built.opaque.shapes.records;
}

}  // namespace

void build_meshes(const Scene& scene, const Kernel& kernel, int threads, BuiltScene& built) {
  if (scene.instances.empty()) return;
  add_geometries(scene, kernel, threads, built);

  std::vector<Vec4f> records;
  UninitializedVector<PrimRef> opaque;
  UninitializedVector<PrimRef> transparent;
  // The instances' ids follow those of all the other objects.
  auto object = static_cast<std::uint32_t>(built.object_starts.size());
  for (const Instance& instance : scene.instances) {
    // An instance's Ref may have any kind except kNodeKind.
    const Ref ref = static_cast<Ref>(records.size() << kKindBits) | 1U;
    const Box object_box = scene.meshes[instance.mesh].box;
    const Box tight = built.space.box(bounds(object_box, instance.map));
    const double size = max_abs(tight.size());
    // The padding is larger because the transform into object space rounds the rays once more.
    const double padding = 4 * kBoxPadding * (size + max_abs(tight.centre()));
    const bool any_transparent = std::ranges::any_of(
        materials_of(scene, instance),
        [&](const Material& each) { return is_transparent(each, scene.params); });
    (any_transparent ? transparent : opaque)
        .push_back(
            {Box::around(tight.centre(), tight.size() * 0.5 + Vec3{1, 1, 1} * padding), ref});

    std::ranges::copy(built.space.to_object(instance.map * space_around(object_box).to_scene()),
                      std::back_inserter(records));
    records.push_back(make_vec4f(instance.colour, std::bit_cast<float>(instance.first_material)));
    records.push_back({std::bit_cast<float>(static_cast<std::uint32_t>(instance.mesh)),
                       std::bit_cast<float>(++object), static_cast<float>(size), 0});
  }
  built.instanced.records = std::move(records);
  built.opaque.instance_bvh = build_bvh(std::move(opaque), kernel.node_width, threads);
  built.transparent.instance_bvh = build_bvh(std::move(transparent), kernel.node_width, threads);
}

}  // namespace mpitrace
