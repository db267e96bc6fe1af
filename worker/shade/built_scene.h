#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/brick.h"
#include "worker/kernel/item_buffer.h"
#include "worker/kernel/loose_shapes.h"
#include "worker/kernel/paging/brick_cache.h"
#include "worker/kernel/screen_extent.h"
#include "worker/kernel/view_space.h"

namespace mpitrace {

// The slower code paths that a scene needs.
struct Features {
  // The scene has an extended material, or some view meets an instance.
  bool extended_shading = false;
  bool patterns = false;
  // Some material has_model_terms(), or has_patterned_shadow().
  bool model_terms = false;
  bool patterned_shadows = false;
  // Alpha masks cut holes in some surfaces.
  bool alpha_masks = false;
  // Ray cones choose the image maps' MIP levels.
  bool ray_cones = false;
  // RenderParams::lifts_shadow_rays is on, and some triangle is smooth.
  bool lifted_shadows = false;
  // Some transparent shape blocks at least a part of the light.
  bool transparent_shadows = false;
  // The scene is sampled at random: in pixels, on a lens, on area lights or for ambient occlusion.
  bool random_samples = false;
};

// The BVHs over the instances of one Opacity.
struct TopLevel {
  // This one holds the scene's own bricks, and a view that traces the only one directly skips it.
  Bvh bricks;
  Bvh meshes;
};

// An object of several shapes, with its number in the id channel.
struct CompoundObject {
  IdRange shapes;
  std::uint64_t number;
};

struct ViewRange {
  int first = 0;
  int count = 1;
};

// What is built for particular views, only to speed them up. The buffers list the opaque shapes of
// the first view's brick, and serve the views that trace that brick directly.
struct ViewBuffers {
  ViewRange views;
  // There is one light buffer for each light.
  std::vector<ItemBuffer> light_buffers;
  ItemBuffer item_buffer;
  // If this is set, the z-buffer renderer uses `extents` instead of the BVH.
  bool uses_zbuffer = false;
  SharedSpan<ScreenExtent> extents;
};

// A scene made ready for one instruction set. It is all that tracing reads, and threads and ranks
// share it. Apart from `buffers`, it serves all the scene's views.
struct BuiltScene {
  RenderParams params;
  Features features;
  // These are Scene::views, with cameras and a resolution that count cells (see
  // RenderParams::pixels_across).
  SharedSpan<View> views;
  SharedSpan<ViewSpace> view_spaces;
  Resolution resolution;
  // This part of the camera's picture is the output, in pixels.
  Rect window;

  KernelSpace main_space;
  // The scene's own bricks come first, and then the meshes'.
  std::vector<Brick> bricks;
  std::size_t own_bricks = 0;
  SharedSpan<LooseShape> loose_shapes;
  // Element i says whether loose shape i is transparent.
  SharedSpan<Opacity> loose_opacities;
  SharedSpan<Vec4f> instance_records;
  // The index is an Opacity.
  std::array<TopLevel, 2> top_levels;
  // This is empty unless the picture has an id channel.
  SharedSpan<CompoundObject> compound_objects;

  // material_records.h has diagrams of these two kinds of record.
  SharedSpan<Vec4f> materials;
  SharedSpan<Vec4f> extended_materials;
  SharedSpan<Plane> clip_planes;
  SharedSpan<Texel> texels;
  SharedSpan<Texture> textures;
  // This has a field from pack_images() for each texture.
  SharedSpan<Vec4f> images;
  SharedSpan<ImageMap> image_maps;
  // This has an entry for each material, if any has an image map or vertex alpha.
  SharedSpan<ExtendedMaterial> mapped_materials;
  // Both are empty unless some material has a projected texture. The second has an entry for each
  // material.
  SharedSpan<ProjectedTexture> projected_textures;
  SharedSpan<ProjectionNumber> material_projections;
  // These are the lights before View::light_motion.
  SharedSpan<Light> lights;

  ViewBuffers buffers;
  // These alone change while rays are traced, and each rank has its own. The key indexes `bricks`.
  std::map<std::size_t, std::shared_ptr<BrickCache>> caches;

  // Returns whether the view's rays meet any brick as an instance.
  bool has_instances_in(const ViewSpace& view) const {
    return bricks.size() > (view.brick == kNoBrick ? 0 : 1);
  }
};

}  // namespace mpitrace
