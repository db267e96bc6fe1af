#include "worker/render/build_scene.h"

#include "common/base/parallel_for.h"
#include "worker/kernel/build/choose_view_space.h"
#include "worker/kernel/build/origin_depth.h"
#include "worker/render/build_buffers.h"
#include "worker/render/build_instances.h"
#include "worker/render/kernels.h"
#include "worker/render/open_caches.h"
#include "worker/shade/material_records.h"

namespace mpitrace {
namespace {

bool has_smooth_triangles(const Shapes& shapes) {
  return std::ranges::any_of(shapes.blocks, [](const ShapeBlock& block) {
    return !std::ranges::all_of(block.indexed.normal_sets, std::ranges::empty);
  });
}

// The scene must still have its shapes. Instances may yet ask for extended shading.
Features features_of(const Scene& scene) {
  const RenderParams& params = scene.params;
  Features features;
  features.random_samples = params.sampling.samples > 1 || params.occlusion.rays > 0 ||
                            std::ranges::any_of(scene.lights, &Light::has_area) ||
                            std::ranges::any_of(scene.views, &Camera::has_lens, &View::camera);
  features.ray_cones = params.mip_maps == Toggle::kOn && !scene.image_maps.empty();
  features.lifted_shadows =
      params.lifts_shadow_rays == Toggle::kOn &&
      (has_smooth_triangles(scene) || std::ranges::any_of(scene.meshes, has_smooth_triangles));
  for (const Material& material : scene.materials) {
    const ExtendedMaterial& extended = material.extended;
    features.transparent_shadows |=
        is_transparent(material, params) && material.shadow_transmittance != Rgb::grey(1);
    if (extended == ExtendedMaterial{}) continue;
    features.extended_shading = true;
    features.patterns |= extended.has_pattern();
    features.model_terms |= extended.has_model_terms();
    features.patterned_shadows |= extended.has_patterned_shadow();
    features.alpha_masks |= extended.alpha_mode == AlphaMode::kMask;
  }
  return features;
}

void add_materials_and_lights(Scene& scene, BuiltScene& built) {
  built.features.extended_shading |= std::ranges::any_of(
      built.view_spaces, [&](const ViewSpace& view) { return built.has_instances_in(view); });
  built.materials = pack_materials(scene);
  if (built.features.extended_shading || built.features.transparent_shadows ||
      scene.params.fog.kind != Fog::Kind::kNone || !scene.clips.empty())
    built.extended_materials = pack_extended_materials(scene);
  built.clip_planes = std::move(scene.clips);
  if (scene.params.renderer != Renderer::kFlat) built.lights = std::move(scene.lights);

  built.texels = std::move(scene.texels);
  built.images = pack_images(scene.textures);
  built.textures = std::move(scene.textures);
  if (!scene.image_maps.empty() || built.features.patterned_shadows) {
    std::vector<ExtendedMaterial> mapped(scene.materials.size());
    std::ranges::transform(scene.materials, mapped.begin(), &Material::extended);
    built.mapped_materials = std::move(mapped);
    built.image_maps = std::move(scene.image_maps);
  }
  if (scene.projected_textures.empty()) return;
  built.projected_textures = std::move(scene.projected_textures);
  std::vector<ProjectionNumber> numbers;
  for (const Material& material : scene.materials) numbers.push_back(material.extended.projection);
  built.material_projections = std::move(numbers);
}

template <class Property>
MaterialSet materials_with(const Scene& scene, const Property& property) {
  if (std::ranges::none_of(scene.materials, property)) return {};
  std::vector<bool> flags(scene.materials.size());
  std::transform(scene.materials.begin(), scene.materials.end(), flags.begin(), property);
  return {std::move(flags)};
}

// Numbers the objects in file order, and returns how many there are.
std::uint64_t number_objects(const Scene& scene, BuiltScene& built) {
  std::vector<CompoundObject> objects;
  ShapeId merged = 0;
  for (const IdRange& shapes : scene.compound_objects) {
    if (scene.params.channels.has(Aov::kId)) objects.push_back({shapes, shapes.first - merged + 1});
    merged += shapes.end - shapes.first - 1;
  }
  built.compound_objects = std::move(objects);
  return scene.count() - merged;
}

// Takes the loose shapes, and returns how far the farthest is from the first camera.
double add_loose_shapes(Scene& scene, const Viewpoints& viewpoints, const BrickOptions& options,
                        BuiltScene& built) {
  built.loose_shapes = take_loose_shapes(scene.blocks, viewpoints, options.threads);
  std::vector<Opacity> opacities;
  double extent = 0;
  for (const LooseShape& each : built.loose_shapes) {
    opacities.push_back(options.transparent.contains(each.appearance.material) ? kTransparent
                                                                               : kOpaque);
    extent = std::max(extent, each.distance_from(scene.cameras[0].eye));
  }
  built.loose_opacities = std::move(opacities);
  return extent;
}

void add_views(Scene& scene, const SceneSpaces& spaces, std::span<const std::uint32_t> first_bricks,
               const BrickOptions& options, BuiltScene& built) {
  constexpr std::size_t kGrain = 256;
  const int across = scene.params.pixels_across;
  built.resolution = scene.resolution.coarsened(across);
  built.window = scene.window();
  std::vector<ViewSpace> view_spaces(scene.views.size());
  std::vector<Geometry> bounded;
  for (const Opacity opacity : {kOpaque, kTransparent}) {
    for (std::size_t i = 0; i < built.own_bricks; ++i)
      bounded.push_back(built.bricks[i].geometry(opacity));
    bounded.push_back({.space = built.main_space, .bvh = &built.top_levels[opacity].meshes});
  }
  parallel_for(options.threads, view_spaces.size(), kGrain, [&](std::size_t i) {
    Camera& camera = scene.views[i].camera;
    camera = camera.coarsened(across);
    const double origin_depth = choose_origin_depth(camera, built.resolution, bounded,
                                                    options.node_width, built.loose_shapes);
    view_spaces[i] =
        choose_view_space(camera, origin_depth, spaces, first_bricks, built.loose_shapes);
  });
  built.views = std::move(scene.views);
  built.view_spaces = std::move(view_spaces);
}

}  // namespace

BuiltScene build_scene(Scene scene, const BuildPlan& plan) {
  BuiltScene built;
  built.params = scene.params;
  built.features = features_of(scene);
  const BrickOptions options{
      kernel_for(plan.isa).node_width,
      plan.threads,
      plan.max_brick_bytes,
      materials_with(scene, [](const Material& each) { return each.extended.has_pattern(); }),
      materials_with(scene, [](const Material& each) { return each.single_sided == Toggle::kOn; }),
      materials_with(scene,
                     [&](const Material& each) { return is_transparent(each, scene.params); })};
  const std::uint64_t objects = number_objects(scene, built);
  const Viewpoints viewpoints(scene);
  const double loose_extent = add_loose_shapes(scene, viewpoints, options, built);

  ShapesInSpaces shapes = choose_spaces(scene, viewpoints, loose_extent, plan.threads);
  built.main_space = shapes.spaces[0];
  std::vector<std::uint32_t> first_bricks;
  for (std::size_t i = 0; i < shapes.spaces.size(); ++i) {
    build_bricks(std::move(shapes.blocks[i]), shapes.spaces[i], options, built.bricks);
    first_bricks.push_back(built.bricks.size() > built.own_bricks ? built.own_bricks : kNoBrick);
    built.own_bricks = built.bricks.size();
  }
  build_instances(scene, objects, options, built);
  add_views(scene, shapes, first_bricks, options, built);
  add_materials_and_lights(scene, built);
  return built;
}

BuiltScene build_scene(const Scene& scene, const View& view, const BuildPlan& plan) {
  Scene copy = scene;
  copy.views = {view};
  BuiltScene built = build_scene(std::move(copy), plan);
  built.buffers = build_buffers(built, {}, plan);
  open_caches(built, plan.isa, {plan.cache_bytes, 1, plan.threads});
  return built;
}

}  // namespace mpitrace
