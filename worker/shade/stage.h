#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/kernel_space.h"
#include "worker/kernel/screen_extent.h"
#include "worker/kernel/sight_grid.h"

namespace mpitrace {

// Shapes, and the boxes of placed meshes.
struct Layer {
  Geometry shapes;
  Bvh placements;

  bool empty() const {
    return shapes.bvh.nodes.empty() && shapes.unbounded.empty() && placements.nodes.empty();
  }
};

// Which of the slower ways a stage needs.
struct Needs {
  // Some hit has a Finish, a blend or a placement.
  bool finishing = false;
  // Some has a blend, checks or an image.
  bool patterns = false;
  // Some veil stops any light.
  bool dimming = false;
  // Something is sampled at random.
  bool dice = false;
};

// A scene made ready for one camera or animation, and one instruction set. It is all that tracing
// reads, and threads and ranks share it.
struct Stage {
  TraceRules rules;
  Needs needs;
  KernelSpace space;
  // One for each frame; a still has one.
  Table<Camera> cameras;
  int first_frame = 0;
  // The pixel of the camera's picture that is the output's corner.
  int crop_left = 0;
  int crop_top = 0;

  // What stops a shadow ray wherever it is met, and what does not.
  Layer solids;
  Layer veils;

  PlacedMeshes placed;
  // The first shape of each object, if the picture has ids.
  Table<Ref> objects;

  // From material_rows.h.
  Table<Row> materials;
  Table<Row> finishes;
  Table<Row> clips;
  Table<Texel> texels;
  Row background_image{};

  Table<Light> lights;
  // One for each light. Grids list the solids' shapes only.
  std::vector<SightGrid> light_grids;
  SightGrid eye_grid;
  // For the z-buffer, which has these in place of a BVH.
  Table<ScreenExtent> extents;
};

}  // namespace mpitrace
