#pragma once

#include <memory>

#include "common/base/isa.h"
#include "worker/kernel/packed_shapes.h"
#include "worker/render/tracer.h"

namespace mpitrace {

// What is compiled once for each instruction set.
struct Kernel {
  // Of the BVH's nodes.
  int node_width;
  PackedShapes (*pack)(const Shapes& shapes, const KernelSpace& space, const PackPlan& plan);
  std::unique_ptr<Tracer> (*make_tracer)(const BuiltScene& built);
};

bool is_supported(Isa isa);

// These two turn kAuto into this processor's widest, and throw InputError for one that it lacks.
Isa resolve_isa(Isa requested);
const Kernel& kernel_for(Isa requested);

}  // namespace mpitrace
