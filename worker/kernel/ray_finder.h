#pragma once

#include "worker/kernel/rays.h"
#include "worker/kernel/sight_grid.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Finds what a tile's rays meet, as Goal describes. `grid` is the one that the rays start from or
// end at, and may be of kind kNone. One for each thread.
class RayFinder {
 public:
  virtual ~RayFinder() = default;
  virtual void find_nearest(Tile<Rays>& tile, GroupSet groups, const SightGrid& grid) = 0;
  virtual void find_any(Tile<Rays>& tile, GroupSet groups, const SightGrid& grid) = 0;

  virtual void find_any_in_fans(Tile<Rays>& tile, GroupSet groups, const Fans& /*fans*/) {
    find_any(tile, groups, SightGrid());
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
