// Defines the Kernel for one instruction set. The build compiles this file once for each set.
#include "worker/kernel/traversal.h"
#include "worker/render/kernels.h"
#include "worker/render/tile_tracer.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {
namespace {

std::unique_ptr<Tracer> make_tile_tracer(const BuiltScene& built) {
  return std::make_unique<TileTracer>(built, [](const SceneInView& scene) {
    return std::make_unique<Traversal>(scene.opaque.shapes, scene.max_bvh_depth());
  });
}

}  // namespace

extern const Kernel kKernel{kNodeWidth, make_tile_tracer};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
