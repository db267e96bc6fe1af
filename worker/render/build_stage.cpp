#include "worker/render/build_stage.h"

#include "common/base/parallel_for.h"
#include "worker/render/build_meshes.h"
#include "worker/shade/material_rows.h"

namespace mpitrace {
namespace {

// Placing a shape in a grid costs about as much as the grid saves on this many rays.
constexpr double kRaysThatRepayAShape = 32;
// These bound the memory that hulls and grids take.
constexpr std::size_t kMostHulls = 250'000;
constexpr double kMostLightCells = 1 << 20;
// Testing so many spheres costs less than entering a BVH.
constexpr std::size_t kMostLooseSpheres = 8;

Needs needs_of(const Scene& scene, const Camera& camera) {
  const TraceRules& rules = scene.rules;
  Needs needs{!scene.blends.empty() || !scene.placements.empty(), !scene.blends.empty(), false,
              rules.sampling.samples > 1 || rules.occlusion.rays > 0 || camera.has_lens() ||
                  std::ranges::any_of(scene.lights, &Light::is_soft) ||
                  std::ranges::any_of(scene.animation.cameras, &Camera::has_lens)};
  for (const Material& material : scene.materials) {
    needs.finishing |= material.finish != Finish{};
    needs.patterns |= material.finish.has_pattern();
    needs.dimming |= is_veil(material, rules) && material.passes != Rgb::grey(1);
  }
  return needs;
}

// All but its shapes.
Stage set_stage(const Scene& scene, const Camera& camera) {
  Stage stage;
  TraceRules& rules = stage.rules = scene.rules;
  stage.needs = needs_of(scene, camera);
  // The z-buffer's extents serve one pinhole and whole tiles. Ray casting gives the same picture.
  if (rules.renderer == Renderer::kZbuffer &&
      (!has_fixed_eye(scene, camera) || !scene.placements.empty() || !scene.clips.empty() ||
       rules.sampling.adaptive > 0)) {
    rules.renderer = Renderer::kRaycast;
  }
  stage.space = choose_space(scene, camera.coarsened(rules.pixels_across),
                             scene.resolution.coarsened(rules.pixels_across));
  std::vector<Camera> cameras = scene.animation.cameras;
  if (cameras.empty()) cameras.push_back(camera);
  for (Camera& each : cameras) each = each.coarsened(rules.pixels_across);
  stage.cameras = std::move(cameras);
  stage.first_frame = scene.animation.first_frame;
  stage.crop_left = scene.window().left;
  stage.crop_top = scene.window().rows.first;

  stage.materials = pack_materials(scene);
  if (stage.needs.finishing || stage.needs.dimming || rules.fog.kind != Fog::Kind::kNone ||
      !scene.clips.empty())
    stage.finishes = pack_finishes(scene);
  std::vector<Row> clips;
  for (const Plane& clip : scene.clips) clips.push_back(stage.space.plane(clip.normal, clip.point));
  stage.clips = std::move(clips);
  stage.texels = std::vector(scene.texels);
  stage.background_image = image_row(scene, rules.background.image);
  if (rules.renderer != Renderer::kFlat) stage.lights = std::vector(scene.lights);
  stage.light_grids.resize(stage.lights.size());
  return stage;
}

// Empty if none has it.
template <class Property>
std::vector<bool> by_material(const Scene& scene, const Property& property) {
  if (std::ranges::none_of(scene.materials, property)) return {};
  std::vector<bool> answers(scene.materials.size());
  std::transform(scene.materials.begin(), scene.materials.end(), answers.begin(), property);
  return answers;
}

std::vector<Ref> first_shapes(const Scene& scene, std::span<const Ref> refs) {
  std::vector<Ref> firsts;
  auto sequel = scene.sequels.begin();
  for (ShapeId id = 0; id < refs.size(); ++id) {
    if (sequel != scene.sequels.end() && *sequel == id) {
      ++sequel;
    } else {
      firsts.push_back(refs[id]);
    }
  }
  return firsts;
}

// Takes the shapes with those materials out of the solids.
void separate_veils(const std::vector<bool>& veiled, int node_width, int threads,
                    PackedShapes& packed, Stage& stage) {
  Geometry& solids = stage.solids.shapes;
  stage.veils.shapes = {solids.rows, {}, {}, solids.bounded_kinds};
  if (veiled.empty()) return;
  const auto is_veiled = [&](Ref ref) { return veiled[solids.material_of(ref)]; };
  std::vector<Ref> loose_veils;
  std::vector<Ref> loose_solids;
  for (const Ref ref : solids.unbounded)
    (is_veiled(ref) ? loose_veils : loose_solids).push_back(ref);
  Bulk<BvhItem> items;
  std::ranges::copy_if(packed.items, std::back_inserter(items), is_veiled, &BvhItem::ref);
  std::erase_if(packed.items, [&](const BvhItem& item) { return is_veiled(item.ref()); });
  std::erase_if(packed.hulls, [&](const ShapeHull& hull) { return is_veiled(hull.ref); });

  const auto is_sphere = [](const BvhItem& item) {
    return (item.ref() & kKindMask) == kSphereKind;
  };
  if (items.size() <= kMostLooseSpheres && std::ranges::all_of(items, is_sphere)) {
    std::ranges::transform(std::exchange(items, {}), std::back_inserter(loose_veils),
                           &BvhItem::ref);
  }
  solids.unbounded = std::move(loose_solids);
  stage.veils.shapes.unbounded = std::move(loose_veils);
  stage.veils.shapes.bvh = build_bvh(std::move(items), node_width, threads);
}

void add_grids(Stage& stage, std::span<const ShapeHull> hulls, Resolution size, double rays,
               bool for_eye, int threads) {
  const auto shapes = static_cast<double>(hulls.size());
  const double finest = 4096 + 16 * shapes;
  const bool has_shadows =
      stage.rules.renderer == Renderer::kWhitted && stage.rules.shadows == Toggle::kOn;
  const std::size_t lights = has_shadows ? stage.lights.size() : 0;
  const double light_cells =
      std::min({rays / 64, finest, kMostLightCells / static_cast<double>(lights)});
  const bool lights_gain = light_cells >= std::max(shapes / 4, 16.0);
  parallel_for(threads, lights_gain ? lights + 1 : 1, 1, [&](std::size_t i) {
    if (i > 0) {
      stage.light_grids[i - 1] =
          grid_from_light(hulls, stage.space, stage.lights[i - 1], light_cells);
    } else if (for_eye) {
      stage.eye_grid = grid_from_eye(hulls, stage.space, stage.cameras[0], size,
                                     std::min(rays / 12, 2 * finest));
    }
  });
}

}  // namespace

Stage build_stage(std::shared_ptr<const Scene> scene, const Camera& camera, const BuildPlan& plan) {
  Stage stage = set_stage(*scene, camera);
  const TraceRules& rules = stage.rules;
  const Resolution size = scene->resolution.coarsened(rules.pixels_across);
  const bool fixed_eye = has_fixed_eye(*scene, camera);
  const double cells =
      static_cast<double>(scene->window().pixels()) / rules.pixels_across / rules.pixels_across;
  const double rays =
      plan.share * cells * static_cast<double>(stage.cameras.size()) * rules.samples();
  const std::size_t shapes = scene->paints.size();
  const bool with_hulls = rules.renderer != Renderer::kZbuffer && shapes <= kMostHulls &&
                          rays >= kRaysThatRepayAShape * static_cast<double>(shapes);
  const Kernel& kernel = kernel_for(plan.isa);
  const auto has_pattern = [](const Material& each) { return each.finish.has_pattern(); };
  PackedShapes packed = kernel.pack(
      *scene, stage.space, {plan.threads, with_hulls, 0, by_material(*scene, has_pattern)});
  stage.solids.shapes = std::move(packed.geometry);
  if (rules.channels.has(Aov::kId)) stage.objects = first_shapes(*scene, packed.refs);
  build_meshes(*scene, kernel, plan.threads, stage);
  const std::vector<bool> veiled =
      by_material(*scene, [&](const Material& each) { return is_veil(each, rules); });
  scene.reset();
  packed.refs = std::vector<Ref>();
  separate_veils(veiled, kernel.node_width, plan.threads, packed, stage);
  if (rules.renderer == Renderer::kZbuffer) {
    stage.extents = project_extents(packed.items, stage.space, stage.cameras[0], size,
                                    rules.zbuffer_sort == Toggle::kOn);
    return stage;
  }
  if (!packed.hulls.empty()) {
    add_grids(stage, packed.hulls, size, rays, fixed_eye, plan.threads);
    packed.items = split_loose_items(packed.items, packed.hulls);
  }
  stage.solids.shapes.bvh = build_bvh(std::move(packed.items), kernel.node_width, plan.threads);
  return stage;
}

}  // namespace mpitrace
