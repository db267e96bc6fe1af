#pragma once

#include <vector>

#include "common/scene/scene.h"
#include "worker/kernel/geometry.h"
#include "worker/shade/light.h"
#include "worker/shade/materials.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A scene made ready for one camera. Threads share it, and only read it.
struct Stage {
  Stage(const Scene& scene, const Camera& camera, Resolution size, int threads)
      : rules(scene.rules),
        frame(choose_frame(scene, camera, size)),
        geometry(scene, frame, threads),
        materials(scene) {
    if (rules.renderer == Renderer::kFlat) return;
    for (const Light& light : scene.lights) lights.emplace_back(light, frame);
  }

  TraceRules rules;
  Frame frame;
  Geometry geometry;
  MaterialTable materials;
  std::vector<PlacedLight> lights;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
