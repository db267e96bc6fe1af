#pragma once

#include "worker/kernel/item_buffer.h"
#include "worker/kernel/rays.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Finds what a tile's rays meet, as Query describes. `buffer` is the one that the rays start from
// or end at, and may be of kind kNone. One for each thread.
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
