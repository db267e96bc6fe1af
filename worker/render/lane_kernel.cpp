// Defines the Kernel for one instruction set. The build compiles this file once for each set.
#include "worker/kernel/pack_shapes.h"
#include "worker/kernel/traversal.h"
#include "worker/render/kernels.h"
#include "worker/render/tile_tracer.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {
namespace {

PackedShapes pack_shapes(const Shapes& shapes, const KernelSpace& space,
                         const PackOptions& options) {
  return ShapePacker(shapes, space, options).pack();
}

std::unique_ptr<Tracer> make_tile_tracer(const BuiltScene& built) {
  return std::make_unique<TileTracer>(built, std::make_unique<Traversal>(built.opaque.shapes));
}

}  // namespace

extern const Kernel kKernel{kNodeWidth, pack_shapes, make_tile_tracer};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
