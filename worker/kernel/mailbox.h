#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "worker/kernel/vec4f.h"

namespace mpitrace {

// Records which rays of a tile have met which shapes or instances, in a hash table. A ray may meet
// one of those several times if the BVH has split it.
class Mailbox {
 public:
  void clear() {
    first_stamp_ += kMaxGroups;
    size_ = 0;
    if (first_stamp_ == 0) *this = {};
  }

  // Records that these lanes of the group have met `ref`. Returns the lanes that had before.
  unsigned add(int group, Ref ref, unsigned lanes) {
    if (++size_ > entries_.size() / 4) grow();
    const Entry wanted{ref, first_stamp_ + group, lanes};
    Entry& entry = place_of(wanted);
    if (entry.stamp < first_stamp_) entry = {wanted.ref, wanted.stamp, 0};
    return std::exchange(entry.lanes, entry.lanes | lanes);
  }

 private:
  static constexpr std::uint32_t kMaxGroups = 64;

  struct Entry {
    Ref ref = 0;
    // This is first_stamp_ plus the group's number. An entry with a lower stamp is free.
    std::uint32_t stamp = 0;
    unsigned lanes = 0;
  };

  // Knuth's multiplicative hash gives the first place to try.
  Entry& place_of(const Entry& wanted) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const std::size_t mask = entries_.size() - 1;
    const std::uint64_t key = std::uint64_t{wanted.ref} * kMaxGroups + wanted.stamp;
    for (std::size_t i = key * kGoldenRatio >> std::countl_zero(mask);; i = (i + 1) & mask) {
      Entry& entry = entries_[i];
      if (entry.stamp < first_stamp_ || (entry.stamp == wanted.stamp && entry.ref == wanted.ref))
        return entry;
    }
  }

  [[gnu::noinline]] void grow() {
    const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    for (const Entry& entry : old) {
      if (entry.stamp >= first_stamp_) place_of(entry) = entry;
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(256);
  // This is at least the number of entries in use.
  std::size_t size_ = 0;
  std::uint32_t first_stamp_ = kMaxGroups;
};

}  // namespace mpitrace
