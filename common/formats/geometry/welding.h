#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "common/formats/geometry/parallel_arrays.h"

// These find equal values, such as a mesh's coincident points. Values are compared by their bits.
namespace mpitrace {

inline constexpr std::uint32_t kNoIndex = UINT32_MAX;

template <class Value>
auto bits_of(const Value& value) {
  using Word = std::conditional_t<sizeof value % 8 == 0, std::uint64_t, std::uint32_t>;
  return std::bit_cast<std::array<Word, sizeof value / sizeof(Word)>>(value);
}

std::uint64_t hash_of_bits(const auto& value) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15U;
  std::uint64_t hash = 0;
  for (const std::uint64_t word : bits_of(value)) {
    hash = (hash ^ word ^ word >> 32U) * kGoldenRatio;
    hash ^= hash >> 29U;
  }
  return hash * kGoldenRatio;
}

// Returns the hash's slot in a table of at most 2^32 slots.
inline std::size_t slot_among(std::size_t slots, std::uint64_t hash) {
  return (hash >> 32U) * slots >> 32U;
}

// Lowers `least`, which other threads may be lowering too, to `value`.
template <class Number>
void lower_atomically(Number& least, Number value) {
  const std::atomic_ref shared(least);
  Number seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed))
    continue;
}

// Returns, for each i below `count`, the lowest index whose key equals key(i).
UninitializedVector<std::uint32_t> first_equals(int threads, std::size_t count, const auto& key) {
  // The threads share one table with linear probing. A slot keeps its key once it has one.
  const std::size_t slots = std::min<std::size_t>(2 * count, kNoIndex);
  auto table = parallel_array<std::uint32_t>(threads, slots, [](std::size_t) { return kNoIndex; });
  UninitializedVector<std::uint32_t> firsts(count);
  // A slot's spare bits hold more of the hash, which saves looking up most other keys.
  const auto index_mask = static_cast<std::uint32_t>(std::bit_ceil(count + 1) - 1);
  parallel_for(threads, count, kMeshGrain, [&](std::uint32_t i) {
    constexpr std::size_t kLookahead = 16;
    if (i + kLookahead < count)
      __builtin_prefetch(&table[slot_among(slots, hash_of_bits(key(i + kLookahead)))]);
    const auto own = bits_of(key(i));
    const std::uint64_t hash = hash_of_bits(own);
    const std::uint32_t entry = (hash & ~index_mask) | i;
    const auto takes = [&](std::uint32_t& slot) {
      std::uint32_t seen = kNoIndex;
      return std::atomic_ref(slot).compare_exchange_strong(seen, entry,
                                                           std::memory_order_relaxed) ||
             ((seen ^ entry) <= index_mask && bits_of(key(seen & index_mask)) == own);
    };
    std::size_t slot = slot_among(slots, hash);
    while (!takes(table[slot])) slot = slot + 1 == slots ? 0 : slot + 1;
    lower_atomically(table[slot], entry);
    firsts[i] = slot;
  });
  parallel_for(threads, count, kMeshGrain,
               [&](std::size_t i) { firsts[i] = table[firsts[i]] & index_mask; });
  return firsts;
}

// Appends values to an array, but not most of those that it has appended before.
template <class Value>
class RecentValues {
 public:
  // About `count` values will come.
  RecentValues(UninitializedVector<Value>& values, std::size_t count)
      : values_(values), guesses_(std::min(count + 1, kMaxSlots)) {}

  std::uint32_t index_of(const Value& value) {
    std::uint32_t& index = guesses_[slot_among(guesses_.size(), hash_of_bits(value))];
    if (index >= values_.size() || bits_of(values_[index]) != bits_of(value)) {
      index = values_.size();
      values_.push_back(value);
    }
    return index;
  }

 private:
  static constexpr std::size_t kMaxSlots = 1U << 15U;

  UninitializedVector<Value>& values_;
  // This is a direct-mapped cache.
  std::vector<std::uint32_t> guesses_;
};

}  // namespace mpitrace
