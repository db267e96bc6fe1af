#include "worker/kernel/paging/brick_pins.h"

namespace mpitrace {

std::optional<Ref> BrickPins::pin(Ref child) try {
  if (was_refused_) return std::nullopt;
  pinned_.reserve(std::bit_ceil(pinned_.size() + 1));
  const std::optional<Ref> root = cache_.pin(child >> kKindBits, pinned_.empty(), scratch_);
  was_refused_ = !root;
  if (!root) return std::nullopt;
  pinned_.push_back(child);
  entry_for(child) = {child, *root};
  return root;
} catch (...) {
  // Other threads may be waiting for room.
  unpin_all();
  throw;
}

Ref BrickPins::enter(Ref child) {
  while (true) {
    if (const std::optional<Ref> root = try_enter(child)) return *root;
    release();
  }
}

void BrickPins::release() {
  if (save_hits) save_hits();
  unpin_all();
}

void BrickPins::unpin_all() {
  for (const Ref child : pinned_) {
    cache_.unpin(child >> kKindBits);
    entry_for(child) = {};
  }
  pinned_.clear();
  was_refused_ = false;
}

Ref BrickPins::copy(Ref sphere, std::uint32_t place) {
  Vec4f* const records = cache_.records();
  const std::uint32_t from = sphere & ~kKindMask;
  const std::uint32_t to = (hit_fields_ + place) << kKindBits;
  records[to >> kKindBits] = records[from >> kKindBits];
  auto* const bytes = reinterpret_cast<std::byte*>(records);
  std::memmove(bytes + sphere_tag_offset(to), bytes + sphere_tag_offset(from), sizeof(SphereTag));
  return to | kSphereKind;
}

}  // namespace mpitrace
