#include "worker/render/build_scene.h"

#include "common/base/parallel_for.h"
#include "worker/render/build_meshes.h"
#include "worker/shade/material_records.h"

namespace mpitrace {
namespace {

// Inserting a shape into an item buffer costs about as much as the buffer saves on this many rays.
constexpr double kBreakEvenRaysPerShape = 32;
// These limits bound the memory that hulls and item buffers take.
constexpr std::size_t kMaxHulls = 250'000;
constexpr double kMaxLightCells = 1 << 20;
// Testing this many spheres directly costs less than entering a BVH.
constexpr std::size_t kMaxSpheresOutsideBvh = 8;

// A frame's eye counts as moving even if the frame is rendered alone, so that the frame has the
// same pixels as in the complete animation.
bool has_fixed_eye(const View& view) { return !view.is_frame() && view.camera.is_pinhole(); }

Features features_of(const Scene& scene, std::span<const View> views) {
  const RenderParams& params = scene.params;
  const auto is_coloured = [](const ShapeBlock& block) { return !block.indexed.colours.empty(); };
  bool has_colours = std::ranges::any_of(scene.blocks, is_coloured);
  for (const Mesh& mesh : scene.meshes)
    has_colours |= std::ranges::any_of(mesh.blocks, is_coloured);
  Features features{has_colours || !scene.instances.empty(), has_colours, false,
                    params.sampling.samples > 1 || params.occlusion.rays > 0 ||
                        std::ranges::any_of(scene.lights, &Light::has_area) ||
                        std::ranges::any_of(views, &Camera::has_lens, &View::camera)};
  for (const Material& material : scene.materials) {
    features.extended_shading |= material.extended != ExtendedMaterial{};
    features.patterns_or_vertex_colours |= material.extended.has_pattern();
    features.transparent_shadows |=
        is_transparent(material, params) && material.shadow_transmittance != Rgb::grey(1);
  }
  return features;
}

void add_textures(const Scene& scene, BuiltScene& built) {
  built.texels = std::vector(scene.texels);
  std::vector<Vec4f> images(scene.textures.size());
  for (TextureNumber i = 0; i < std::ssize(images); ++i) images[i] = pack_image(scene, i);
  built.images = std::move(images);
  if (scene.projected_textures.empty()) return;

  std::vector<KernelProjectedTexture> projected;
  for (const ProjectedTexture& texture : scene.projected_textures)
    projected.push_back({pack_affine(texture.mapping.map * built.space.to_scene()), texture});
  built.projected_textures = std::move(projected);
  std::vector<ProjectionNumber> numbers;
  for (const Material& material : scene.materials) numbers.push_back(material.extended.projection);
  built.material_projections = std::move(numbers);
}

BuiltScene build_all_but_shapes(const Scene& scene, std::span<const View> views) {
  BuiltScene built;
  RenderParams& params = built.params = scene.params;
  built.features = features_of(scene, views);
  const bool fixed_eye = has_fixed_eye(views[0]);
  // The z-buffer needs one fixed pinhole and complete tiles, and handles neither instances nor clip
  // planes. Ray casting gives the same picture.
  if (params.renderer == Renderer::kZbuffer &&
      (!fixed_eye || !scene.instances.empty() || !scene.clips.empty() ||
       params.sampling.adaptive > 0)) {
    params.renderer = Renderer::kRaycast;
  }
  // Kernel space follows the camera that the file declares, so that it is the same for any range of
  // frames.
  const Camera& camera = scene.cameras.at(views[0].camera_index);
  built.space = choose_space(scene, camera.coarsened(params.pixels_across),
                             scene.resolution.coarsened(params.pixels_across), fixed_eye);
  std::vector<View> coarse_views(views.begin(), views.end());
  for (View& view : coarse_views) view.camera = view.camera.coarsened(params.pixels_across);
  built.views = std::move(coarse_views);
  built.crop_left = scene.window().left;
  built.crop_top = scene.window().rows.first;

  built.materials = pack_materials(scene);
  if (built.features.extended_shading || built.features.transparent_shadows ||
      params.fog.kind != Fog::Kind::kNone || !scene.clips.empty())
    built.extended_materials = pack_extended_materials(scene);
  std::vector<Vec4f> clips;
  for (const Plane& clip : scene.clips) clips.push_back(built.space.plane(clip.normal, clip.point));
  built.clips = std::move(clips);
  add_textures(scene, built);
  if (params.renderer != Renderer::kFlat) built.lights = std::vector(scene.lights);
  built.light_buffers.resize(built.lights.size());
  return built;
}

// Returns whether each material has the property, or an empty vector if no material has it.
template <class Property>
std::vector<bool> by_material(const Scene& scene, const Property& property) {
  if (std::ranges::none_of(scene.materials, property)) return {};
  std::vector<bool> flags(scene.materials.size());
  std::transform(scene.materials.begin(), scene.materials.end(), flags.begin(), property);
  return flags;
}

std::vector<Ref> first_shapes_of_objects(const Scene& scene, std::span<const Ref> refs) {
  std::vector<Ref> firsts;
  auto object = scene.compound_objects.begin();
  for (ShapeId id = 0; id < refs.size();) {
    firsts.push_back(refs[id]);
    id = object != scene.compound_objects.end() && object->first == id ? object++->end : id + 1;
  }
  return firsts;
}

// Moves the shapes whose materials are marked in `transparent` from the opaque geometry to the
// transparent geometry, and builds the latter's BVH.
void separate_transparent(const std::vector<bool>& transparent, int node_width, int threads,
                          PackedShapes& packed, BuiltScene& built) {
  Geometry& opaque = built.opaque.shapes;
  built.transparent.shapes = {opaque.records, {}, {}, opaque.bounded_kinds};
  if (transparent.empty()) return;
  const auto is_transparent_shape = [&](Ref ref) { return transparent[opaque.material_of(ref)]; };
  std::vector<Ref> unbounded_transparent;
  std::vector<Ref> unbounded_opaque;
  for (const Ref ref : opaque.unbounded)
    (is_transparent_shape(ref) ? unbounded_transparent : unbounded_opaque).push_back(ref);
  UninitializedVector<PrimRef> prims;
  std::ranges::copy_if(packed.prims, std::back_inserter(prims), is_transparent_shape,
                       &PrimRef::ref);
  std::erase_if(packed.prims,
                [&](const PrimRef& prim) { return is_transparent_shape(prim.ref()); });
  std::erase_if(packed.hulls,
                [&](const ShapeHull& hull) { return is_transparent_shape(hull.ref); });

  const auto is_sphere = [](const PrimRef& prim) {
    return (prim.ref() & kKindMask) == kSphereKind;
  };
  if (prims.size() <= kMaxSpheresOutsideBvh && std::ranges::all_of(prims, is_sphere)) {
    std::ranges::transform(std::exchange(prims, {}), std::back_inserter(unbounded_transparent),
                           &PrimRef::ref);
  }
  opaque.unbounded = std::move(unbounded_opaque);
  built.transparent.shapes.unbounded = std::move(unbounded_transparent);
  built.transparent.shapes.bvh = build_bvh(std::move(prims), node_width, threads);
}

// Sizes the buffers by the `rays` that are expected to repay their cost, within limits on memory.
// Lights get none if they move, or if their cells would be too few for the shapes.
void add_item_buffers(BuiltScene& built, std::span<const ShapeHull> hulls, Resolution size,
                      double rays, bool for_eye, int threads) {
  const auto shapes = static_cast<double>(hulls.size());
  const double max_cells = 4096 + 16 * shapes;
  const bool has_shadows =
      built.params.renderer == Renderer::kWhitted && built.params.shadows == Toggle::kOn;
  const bool lights_move = std::ranges::any_of(built.views, &View::moves_lights);
  const std::size_t lights = has_shadows && !lights_move ? built.lights.size() : 0;
  const double light_cells =
      std::min({rays / 64, max_cells, kMaxLightCells / static_cast<double>(lights)});
  const bool with_light_buffers = light_cells >= std::max(shapes / 4, 16.0);
  parallel_for(threads, with_light_buffers ? lights + 1 : 1, 1, [&](std::size_t i) {
    if (i > 0) {
      built.light_buffers[i - 1] =
          build_light_buffer(hulls, built.space, built.lights[i - 1], light_cells);
    } else if (for_eye) {
      built.item_buffer = build_item_buffer(hulls, built.space, built.views[0].camera, size,
                                            std::min(rays / 12, 2 * max_cells));
    }
  });
}

}  // namespace

BuiltScene build_scene(std::shared_ptr<const Scene> scene, std::span<const View> views,
                       const BuildPlan& plan) {
  BuiltScene built = build_all_but_shapes(*scene, views);
  const RenderParams& params = built.params;
  const Resolution size = scene->resolution.coarsened(params.pixels_across);
  const bool fixed_eye = has_fixed_eye(views[0]);
  const double cells =
      static_cast<double>(scene->window().pixels()) / params.pixels_across / params.pixels_across;
  const double rays =
      plan.picture_fraction * cells * static_cast<double>(views.size()) * params.samples();
  const std::size_t shapes = scene->count();
  const bool with_hulls = params.renderer != Renderer::kZbuffer && shapes <= kMaxHulls &&
                          rays >= kBreakEvenRaysPerShape * static_cast<double>(shapes);
  const Kernel& kernel = kernel_for(plan.isa);
  const auto has_pattern = [](const Material& each) { return each.extended.has_pattern(); };
  PackedShapes packed = kernel.pack(
      *scene, built.space, {plan.threads, with_hulls, 0, by_material(*scene, has_pattern)});
  built.opaque.shapes = std::move(packed.geometry);
  if (params.channels.has(Aov::kId))
    built.object_starts = first_shapes_of_objects(*scene, packed.refs);
  build_meshes(*scene, kernel, plan.threads, built);
  const std::vector<bool> transparent =
      by_material(*scene, [&](const Material& each) { return is_transparent(each, params); });
  scene.reset();
  packed.refs = std::vector<Ref>();
  separate_transparent(transparent, kernel.node_width, plan.threads, packed, built);
  if (params.renderer == Renderer::kZbuffer) {
    built.extents = project_extents(packed.prims, built.space, built.views[0].camera, size,
                                    params.zbuffer_sort == Toggle::kOn);
    return built;
  }
  if (!packed.hulls.empty()) {
    add_item_buffers(built, packed.hulls, size, rays, fixed_eye, plan.threads);
    packed.prims = presplit_prims(packed.prims, packed.hulls);
  }
  built.opaque.shapes.bvh = build_bvh(std::move(packed.prims), kernel.node_width, plan.threads);
  return built;
}

}  // namespace mpitrace
