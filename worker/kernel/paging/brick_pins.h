#pragma once

#include <functional>

#include "worker/kernel/paging/brick_cache.h"

namespace mpitrace {

// One thread's use of a BrickCache. The bricks that its rays enter stay pinned until release(). A
// hit that must outlast that is copied out of its brick.
class BrickPins {
 public:
  explicit BrickPins(BrickCache& cache) : cache_(cache), hit_fields_(cache.take_hit_fields()) {}
  ~BrickPins() { cache_.give_back_hit_fields(hit_fields_); }
  BrickPins(const BrickPins&) = delete;
  BrickPins& operator=(const BrickPins&) = delete;

  // Returns the root of a BVH's child of kPackedBrickKind, or kNoRef if it shows nothing. Returns
  // nothing if that brick cannot be had until release(). Throws InputError.
  std::optional<Ref> try_enter(Ref child) {
    const Entry& known = entry_for(child);
    return known.child == child ? known.root : pin(child);
  }

  // Does the same, but calls release() if it must. No ray may be within a brick.
  Ref enter(Ref child);

  // Calls `save_hits`, and then lets the bricks be evicted.
  void release();

  // Returns a copy of the sphere, at one of BrickCache::kHitFields places.
  Ref copy(Ref sphere, std::uint32_t place);

  std::function<void()> save_hits;

 private:
  struct Entry {
    Ref child = kNoRef;
    Ref root = kNoRef;
  };

  Entry& entry_for(Ref child) { return entries_[(child >> kKindBits) * 0x9e3779b1U >> 22U]; }
  std::optional<Ref> pin(Ref child);
  void unpin_all();

  BrickCache& cache_;
  const std::uint32_t hit_fields_;
  BrickCache::Scratch scratch_;
  std::vector<Ref> pinned_;
  // This is a direct-mapped cache of the pinned bricks. One that drops out of it is pinned twice.
  std::array<Entry, 1024> entries_;
  // Once one brick has been refused, no other is asked for until release().
  bool was_refused_ = false;
};

}  // namespace mpitrace
