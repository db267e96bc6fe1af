#pragma once

#include "common/base/isa.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Options that affect only speed. None of them changes a pixel.
struct BuildPlan {
  Isa isa = Isa::kAuto;
  int threads = 1;
  // The built scene is expected to render this fraction of the picture, which decides how much
  // set-up work is worthwhile.
  double picture_fraction = 1;
};

// Builds the scene for one still, or for some frames of one animation; `views` may lie in the
// scene. The scene is released before the BVH is built, which is when most memory is needed.
BuiltScene build_scene(std::shared_ptr<const Scene> scene, std::span<const View> views,
                       const BuildPlan& plan);

// Builds the scene for one view. The caller keeps ownership of `scene`.
inline BuiltScene build_scene(const Scene& scene, const View& view, const BuildPlan& plan) {
  return build_scene({std::shared_ptr<void>(), &scene}, {&view, 1}, plan);
}

}  // namespace mpitrace
