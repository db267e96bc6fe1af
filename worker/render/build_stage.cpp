#include "worker/render/build_stage.h"

#include "common/base/parallel_for.h"
#include "worker/render/kernels.h"
#include "worker/shade/material_rows.h"

namespace mpitrace {
namespace {

// Placing a shape in a grid costs about as much as the grid saves on this many rays.
constexpr double kRaysThatRepayAShape = 32;
// These bound the memory that hulls and grids take.
constexpr std::size_t kMostHulls = 250'000;
constexpr double kMostLightCells = 1 << 20;

void add_grids(Stage& stage, std::span<const ShapeHull> hulls, Resolution size, double rays,
               int threads) {
  const auto shapes = static_cast<double>(hulls.size());
  const double finest = 4096 + 16 * shapes;
  const std::size_t lights = stage.rules.renderer == Renderer::kWhitted ? stage.lights.size() : 0;
  const double light_cells =
      std::min({rays / 64, finest, kMostLightCells / static_cast<double>(lights)});
  const bool lights_gain = light_cells >= std::max(shapes / 4, 16.0);
  parallel_for(threads, lights_gain ? lights + 1 : 1, 1, [&](std::size_t i) {
    if (i == 0) {
      stage.eye_grid =
          grid_from_eye(hulls, stage.frame, stage.camera, size, std::min(rays / 12, 2 * finest));
    } else {
      stage.light_grids[i - 1] =
          grid_from_light(hulls, stage.frame, stage.lights[i - 1], light_cells);
    }
  });
}

}  // namespace

Stage build_stage(std::shared_ptr<const Scene> scene, const Camera& camera, const BuildPlan& plan) {
  const TraceRules rules = scene->rules;
  const Resolution size = scene->resolution.coarsened(rules.pixels_across);
  Stage stage;
  stage.rules = rules;
  stage.camera = camera.coarsened(rules.pixels_across);
  stage.frame = choose_frame(*scene, stage.camera, size);
  stage.materials = pack_materials(*scene);
  if (rules.renderer != Renderer::kFlat) stage.lights = std::vector(scene->lights);
  stage.light_grids.resize(stage.lights.size());

  const double rays =
      plan.share * size.width * size.height * rules.samples_across * rules.samples_across;
  const std::size_t shapes = scene->paints.size();
  const bool with_hulls = rules.renderer != Renderer::kZbuffer && shapes <= kMostHulls &&
                          rays >= kRaysThatRepayAShape * static_cast<double>(shapes);
  const Kernel& kernel = kernel_for(plan.isa);
  PackedShapes packed = kernel.pack(*scene, stage.frame, plan.threads, with_hulls);
  scene.reset();
  packed.refs = std::vector<Ref>();
  stage.geometry = std::move(packed.geometry);
  if (rules.renderer == Renderer::kZbuffer) {
    stage.extents = project_extents(packed.items, stage.frame, stage.camera, size,
                                    rules.zbuffer_sort == Toggle::kOn);
    return stage;
  }
  if (!packed.hulls.empty()) {
    add_grids(stage, packed.hulls, size, rays, plan.threads);
    packed.items = split_loose_items(packed.items, packed.hulls);
  }
  stage.geometry.bvh = build_bvh(std::move(packed.items), kernel.node_width, plan.threads);
  return stage;
}

}  // namespace mpitrace
