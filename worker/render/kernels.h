#pragma once

#include <memory>

#include "common/base/isa.h"
#include "worker/render/tracer.h"

namespace mpitrace {

// The interface to the code that is compiled once for each instruction set.
struct Kernel {
  // A BVH node has up to this many children.
  int node_width;
  std::unique_ptr<Tracer> (*make_tracer)(const BuiltScene& built);
};

bool is_supported(Isa isa);

// Both functions resolve kAuto to this processor's widest instruction set, and throw InputError if
// the processor lacks the requested set.
Isa resolve_isa(Isa requested);
const Kernel& kernel_for(Isa requested);

}  // namespace mpitrace
