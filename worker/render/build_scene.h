#pragma once

#include "common/base/isa.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// None of these changes a pixel.
struct BuildPlan {
  Isa isa = Isa::kAuto;
  int threads = 1;
  // The part of the picture that this stage can expect to render, which says how much set-up pays.
  double share = 1;
};

// Builds the scene for one still, or for some frames of one animation; `views` may lie in the
// scene. The scene is released before the BVH is built, which is when most memory is needed.
BuiltScene build_scene(std::shared_ptr<const Scene> scene, std::span<const View> views,
                       const BuildPlan& plan);

// Builds a scene that the caller keeps, for one view.
inline BuiltScene build_scene(const Scene& scene, const View& view, const BuildPlan& plan) {
  return build_scene({std::shared_ptr<void>(), &scene}, {&view, 1}, plan);
}

}  // namespace mpitrace
