#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/item_buffer.h"
#include "worker/kernel/kernel_space.h"
#include "worker/kernel/screen_extent.h"

namespace mpitrace {

// Either the opaque or the transparent part of a scene: its shapes, and a BVH over its instances.
struct GeometrySet {
  Geometry shapes;
  Bvh instance_bvh;

  bool empty() const {
    return shapes.bvh.nodes.empty() && shapes.unbounded.empty() && instance_bvh.nodes.empty();
  }
};

// The slower code paths that a scene needs.
struct Features {
  // The scene has an extended material, vertex colours or an instance.
  bool extended_shading = false;
  bool patterns_or_vertex_colours = false;
  // Some transparent shape blocks at least a part of the light.
  bool transparent_shadows = false;
  // The scene is sampled at random: in pixels, on a lens, on area lights or for ambient occlusion.
  bool random_samples = false;
};

struct KernelProjectedTexture {
  // This is the texture's affine map from kernel space (see pack_affine()).
  std::array<Vec4f, kAffineFields> to_local;
  ProjectedTexture texture;
};

// A scene made ready for one camera or animation, and one instruction set. It is all that tracing
// reads, and threads and ranks share it.
struct BuiltScene {
  RenderParams params;
  Features features;
  KernelSpace space;
  // There is one view for each frame, or a single view for a still.
  SharedSpan<View> views;
  // The output's top left corner is this pixel of the camera's picture.
  int crop_left = 0;
  int crop_top = 0;

  // Any hit on opaque geometry stops a shadow ray. The ray may pass through transparent geometry.
  GeometrySet opaque;
  GeometrySet transparent;

  // These are the meshes and the instance records that both sets' instance BVHs refer to.
  InstancedMeshes instanced;
  // This lists the first shape of each object, except instances, whose records hold their ids. It
  // is empty unless the picture has an id channel.
  SharedSpan<Ref> object_starts;

  // material_records.h has diagrams of these two kinds of record.
  SharedSpan<Vec4f> materials;
  SharedSpan<Vec4f> extended_materials;
  // A clip plane n.x = d is stored as (n, d).
  SharedSpan<Vec4f> clips;
  SharedSpan<Texel> texels;
  // This has a field from pack_image() for each of Scene::textures.
  SharedSpan<Vec4f> images;
  // Both are empty unless some material has a projected texture. The second has an entry for each
  // material.
  SharedSpan<KernelProjectedTexture> projected_textures;
  SharedSpan<ProjectionNumber> material_projections;

  // These are the lights before View::light_motion.
  SharedSpan<Light> lights;
  // There is one light buffer for each light. Light and item buffers list only `opaque.shapes`.
  std::vector<ItemBuffer> light_buffers;
  ItemBuffer item_buffer;
  // The z-buffer renderer uses these extents instead of a BVH.
  SharedSpan<ScreenExtent> extents;
};

}  // namespace mpitrace
