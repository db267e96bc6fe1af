#pragma once

#include <functional>

#include "common/base/uninitialized_vector.h"
#include "worker/kernel/build/prim_ref.h"
#include "worker/kernel/hull.h"

namespace mpitrace {

// Returns about how many primitives presplit() may add to `prims` of which `splittable` are not
// spheres.
std::size_t presplit_budget(std::size_t prims, std::size_t splittable);

// Gives each shape or instance that fills little of a large box several smaller boxes instead,
// which is Ernst and Greiner's early split clipping. The first `spheres` primitives are left alone.
// The result follows from the shapes alone, and changes smoothly with them. Returns whether any was
// split.
bool presplit(UninitializedVector<PrimRef>& prims, std::size_t spheres,
              const std::function<Hull(Ref)>& hull_of, int threads);

}  // namespace mpitrace
