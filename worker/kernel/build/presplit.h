#pragma once

#include "common/base/uninitialized_vector.h"
#include "worker/kernel/build/prim_ref.h"

namespace mpitrace {

// Returns about how many primitives presplit() may add to `prims` of which `splittable` are not
// spheres.
std::size_t presplit_budget(std::size_t prims, std::size_t splittable);

// Gives each shape that fills little of a large box several smaller boxes instead, which is Ernst
// and Greiner's early split clipping. The first `spheres` primitives are left alone. The result
// follows from the shapes alone, and changes smoothly with them.
void presplit(const Vec4f* table, UninitializedVector<PrimRef>& prims, std::size_t spheres,
              int threads);

}  // namespace mpitrace
