#pragma once

#include <vector>

#include "common/base/table.h"
#include "common/scene/scene.h"
#include "worker/kernel/frame.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/screen_extent.h"
#include "worker/kernel/sight_grid.h"

namespace mpitrace {

// A scene made ready for one camera and one instruction set. It is all that tracing reads, and
// threads and ranks share it.
struct Stage {
  TraceRules rules;
  Camera camera;
  Frame frame;
  Geometry geometry;
  // From pack_materials().
  Table<Row> materials;
  Table<Light> lights;
  // One for each light.
  std::vector<SightGrid> light_grids;
  SightGrid eye_grid;
  // For the z-buffer, which has these in place of a BVH.
  Table<ScreenExtent> extents;
};

}  // namespace mpitrace
