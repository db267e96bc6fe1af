#pragma once

#include "worker/kernel/item_buffer.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The interface that intersects a tile's rays with the scene, as Query describes. `buffer` is the
// item buffer of the eye that the rays start from, or of the light that they end at, and may be of
// kind kNone. Each thread needs its own accelerator.
class Accelerator {
 public:
  virtual ~Accelerator() = default;
  virtual void find_closest(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer) = 0;
  virtual void find_any(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer) = 0;

  virtual void find_any_in_fans(Tile<Rays>& tile, GroupSet groups, const Fans& /*fans*/) {
    find_any(tile, groups, ItemBuffer());
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
