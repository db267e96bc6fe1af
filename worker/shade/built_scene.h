#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/item_buffer.h"
#include "worker/kernel/kernel_space.h"
#include "worker/kernel/screen_extent.h"

namespace mpitrace {

// Shapes, and the boxes of placed meshes.
struct GeometrySet {
  Geometry shapes;
  Bvh instances;

  bool empty() const {
    return shapes.bvh.nodes.empty() && shapes.unbounded.empty() && instances.nodes.empty();
  }
};

// Which of the slower ways a stage needs.
struct Features {
  // Some hit has a ExtendedMaterial, a blend or a placement.
  bool extended_shading = false;
  // Some has a blend, checks or an image.
  bool patterns = false;
  // Some veil stops any light.
  bool transparent_shadows = false;
  // Something is sampled at random.
  bool random_samples = false;
};

// A scene made ready for one camera or animation, and one instruction set. It is all that tracing
// reads, and threads and ranks share it.
struct BuiltScene {
  RenderParams params;
  Features features;
  KernelSpace space;
  // One for each frame; a still has one.
  SharedSpan<View> views;
  // The pixel of the camera's picture that is the output's corner.
  int crop_left = 0;
  int crop_top = 0;

  // What stops a shadow ray wherever it is met, and what does not.
  GeometrySet opaque;
  GeometrySet transparent;

  InstancedMeshes instanced;
  // The first shape of each object, if the picture has ids.
  SharedSpan<Ref> objects;

  // From material_rows.h.
  SharedSpan<Vec4f> materials;
  SharedSpan<Vec4f> extended_materials;
  SharedSpan<Vec4f> clips;
  SharedSpan<Texel> texels;
  Vec4f background_image{};

  SharedSpan<Light> lights;
  // One for each light. Grids list the solids' shapes only.
  std::vector<ItemBuffer> light_buffers;
  ItemBuffer item_buffer;
  // For the z-buffer, which has these in place of a BVH.
  SharedSpan<ScreenExtent> extents;
};

}  // namespace mpitrace
