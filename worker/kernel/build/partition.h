#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "common/base/parallel_for.h"
#include "worker/kernel/build/prim_ref.h"

namespace mpitrace {

// A thread takes this many primitives at a time in a pass over them.
inline constexpr std::size_t kPrimsPerChunk = 1U << 15U;

inline std::size_t chunks_in(std::size_t prims) {
  return (prims + kPrimsPerChunk - 1) / kPrimsPerChunk;
}

inline std::span<PrimRef> chunk_of(std::span<PrimRef> prims, std::size_t chunk) {
  prims = prims.subspan(chunk * kPrimsPerChunk);
  return prims.first(std::min(kPrimsPerChunk, prims.size()));
}

// Returns the sum of term(prim), which is the same for any number of threads.
template <class Term>
auto sum_over(std::span<PrimRef> prims, int threads, const Term& term) {
  using Sum = decltype(term(prims[0]));
  const auto sum_of = [](const auto& values, const auto& value_of) {
    Sum sum{};
    for (const auto& value : values) sum += value_of(value);
    return sum;
  };
  if (prims.size() <= kPrimsPerChunk) return sum_of(prims, term);
  std::vector<Sum> sums(chunks_in(prims.size()));
  parallel_for(threads, sums.size(), 1,
               [&](std::size_t i) { sums[i] = sum_of(chunk_of(prims, i), term); });
  return sum_of(sums, std::identity());
}

// Moves the primitives that satisfy `is_near` to the front, without a branch that depends on them,
// and returns how many they are. As in Edelkamp and Weiss's BlockQuicksort, it lists the misplaced
// ones in a block at either end, and then swaps only those.
template <class IsNear>
std::size_t partition(std::span<PrimRef> prims, IsNear is_near) {
  constexpr int kBlock = 32;
  constexpr int kPrefetchDistance = 3 * kBlock;
  struct Misplaced {
    std::array<std::uint8_t, kBlock> offsets;
    int first = 0;
    int end = 0;
  };
  const auto find = [&](const PrimRef* block, std::ptrdiff_t step, Misplaced& found) {
    int count = 0;
    for (int i = 0; i < kBlock; ++i) {
      __builtin_prefetch(block + (i + kPrefetchDistance) * step);
      found.offsets[count] = i;
      count += is_near(block[i * step]) == (step < 0) ? 1 : 0;
    }
    found.first = 0;
    found.end = count;
  };
  PrimRef* front = prims.data();
  PrimRef* back = front + prims.size();
  for (Misplaced far, near; back - front >= std::ptrdiff_t{2} * kBlock;) {
    if (far.first == far.end) find(front, 1, far);
    if (near.first == near.end) find(back - 1, -1, near);
    for (int left = std::min(far.end - far.first, near.end - near.first); left > 0; --left)
      std::swap(front[far.offsets[far.first++]], back[-1 - near.offsets[near.first++]]);
    if (far.first == far.end) front += kBlock;
    if (near.first == near.end) back -= kBlock;
  }
  for (PrimRef& slot : std::span(front, back)) {
    const bool moves_up = is_near(slot);
    std::swap(slot, *front);
    front += moves_up ? 1 : 0;
  }
  return front - prims.data();
}

// Does the same on several threads. They partition a chunk at a time, and then swap the runs that
// are left on the wrong side.
template <class IsNear>
std::size_t partition(std::span<PrimRef> prims, int threads, const IsNear& is_near) {
  if (threads == 1 || prims.size() < 2 * kPrimsPerChunk) return partition(prims, is_near);
  std::vector<std::size_t> nears(chunks_in(prims.size()));
  parallel_for(threads, nears.size(), 1,
               [&](std::size_t i) { nears[i] = partition(chunk_of(prims, i), is_near); });

  struct Swap {
    std::span<PrimRef> far;
    PrimRef* near;
  };
  std::vector<Swap> swaps;
  std::size_t front = 0;
  std::size_t back = nears.size() - 1;
  std::span<PrimRef> far = chunk_of(prims, front).subspan(nears[front]);
  std::span<PrimRef> near = chunk_of(prims, back).first(nears[back]);
  // The first far runs trade places with the last near runs, until the two fronts meet.
  while (front < back) {
    const std::size_t count = std::min(far.size(), near.size());
    swaps.push_back({far.first(count), near.last(count).data()});
    far = far.subspan(count);
    near = near.first(near.size() - count);
    if (far.empty()) {
      ++front;
      far = chunk_of(prims, front).subspan(nears[front]);
    } else {
      --back;
      near = chunk_of(prims, back).first(nears[back]);
    }
  }
  parallel_for(threads, swaps.size(), 1, [&](std::size_t i) {
    std::swap_ranges(swaps[i].far.begin(), swaps[i].far.end(), swaps[i].near);
  });
  return front * kPrimsPerChunk + partition(chunk_of(prims, front), is_near);
}

}  // namespace mpitrace
