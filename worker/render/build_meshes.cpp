#include "worker/render/build_meshes.h"

#include <algorithm>
#include <bit>

#include "common/scene/bounds.h"
#include "worker/shade/material_rows.h"

namespace mpitrace {
namespace {

std::span<const Material> materials_of(const Scene& scene, const Placement& placement) {
  return {&scene.materials[placement.first_material], scene.meshes[placement.mesh].materials};
}

KernelSpace space_around(const Box& box) {
  return {box.centre(), std::ldexp(1, -std::ilogb(max_abs(box.size())))};
}

void add_geometries(const Scene& scene, const Kernel& kernel, int threads, Stage& stage) {
  std::vector<std::vector<bool>> charted;
  for (const Mesh& mesh : scene.meshes) charted.emplace_back(mesh.materials);
  for (const Placement& placement : scene.placements) {
    const std::span<const Material> materials = materials_of(scene, placement);
    for (std::size_t i = 0; i < materials.size(); ++i) {
      if (materials[i].finish.has_pattern()) charted[placement.mesh][i] = true;
    }
  }

  std::vector<Table<Row>> parts{stage.solids.shapes.rows};
  std::size_t used = parts[0].size();
  for (std::size_t i = 0; i < scene.meshes.size(); ++i) {
    const Mesh& mesh = scene.meshes[i];
    PackedShapes packed =
        kernel.pack(mesh, space_around(mesh.box), {threads, false, used, charted[i]});
    packed.geometry.bvh = build_bvh(std::move(packed.items), kernel.node_width, threads);
    used += parts.emplace_back(packed.geometry.rows).size();
    stage.placed.meshes.push_back(std::move(packed.geometry));
  }
  Bulk<Row> rows(used);
  auto end = rows.begin();
  for (const Table<Row>& part : parts) end = std::copy(part.begin(), part.end(), end);
  stage.solids.shapes.rows = std::move(rows);
  for (Geometry& mesh : stage.placed.meshes) mesh.rows = stage.solids.shapes.rows;
}

}  // namespace

void build_meshes(const Scene& scene, const Kernel& kernel, int threads, Stage& stage) {
  if (scene.placements.empty()) return;
  add_geometries(scene, kernel, threads, stage);

  std::vector<Row> rows;
  Bulk<BvhItem> solids;
  Bulk<BvhItem> veils;
  auto object = static_cast<std::uint32_t>(scene.paints.size() - scene.sequels.size());
  for (const Placement& placement : scene.placements) {
    // Any kind but a node's will do.
    const Ref ref = static_cast<Ref>(rows.size() << kKindBits) | 1U;
    const Box own_box = scene.meshes[placement.mesh].box;
    const Box tight = stage.space.box(bounds(own_box, placement.map));
    const double size = max_abs(tight.size());
    // Rays are rounded once more on their way into the mesh's space.
    const double padding = 4 * kBoxPadding * (size + max_abs(tight.centre()));
    const bool veiled =
        std::ranges::any_of(materials_of(scene, placement),
                            [&](const Material& each) { return is_veil(each, scene.rules); });
    (veiled ? veils : solids)
        .push_back(
            {Box::around(tight.centre(), tight.size() * 0.5 + Vec3{1, 1, 1} * padding), ref});

    std::ranges::copy(stage.space.into(placement.map * space_around(own_box).to_scene()),
                      std::back_inserter(rows));
    rows.push_back(make_row(placement.colour, std::bit_cast<float>(placement.first_material)));
    rows.push_back({std::bit_cast<float>(static_cast<std::uint32_t>(placement.mesh)),
                    std::bit_cast<float>(++object), static_cast<float>(size), 0});
  }
  stage.placed.rows = std::move(rows);
  stage.solids.placements = build_bvh(std::move(solids), kernel.node_width, threads);
  stage.veils.placements = build_bvh(std::move(veils), kernel.node_width, threads);
}

}  // namespace mpitrace
