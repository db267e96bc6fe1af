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

// It lets go of the scene before it needs most memory.
BuiltScene build_scene(std::shared_ptr<const Scene> scene, const Camera& camera,
                       const BuildPlan& plan);

inline BuiltScene build_scene(const Scene& scene, const Camera& camera, const BuildPlan& plan) {
  return build_scene({std::shared_ptr<void>(), &scene}, camera, plan);
}

}  // namespace mpitrace
