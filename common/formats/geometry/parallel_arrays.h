#pragma once

#include <functional>
#include <numeric>
#include <vector>

#include "common/base/parallel_for.h"
#include "common/base/uninitialized_vector.h"

// Loops over a mesh's arrays, whose results do not depend on the number of threads.
namespace mpitrace {

// A thread takes this many elements at a time.
inline constexpr std::size_t kMeshGrain = 1U << 14U;

// Returns visit(first, end) for each range of kMeshGrain indices below `count`.
template <class Result, class Visit>
std::vector<Result> map_ranges(int threads, std::size_t count, const Visit& visit) {
  static_assert(!std::is_same_v<Result, bool>, "threads cannot share a vector<bool>");
  std::vector<Result> results((count + kMeshGrain - 1) / kMeshGrain);
  parallel_for(threads, results.size(), 1, [&](std::size_t range) {
    results[range] = visit(range * kMeshGrain, std::min(count, (range + 1) * kMeshGrain));
  });
  return results;
}

// Combines value(i) for each i below `count`. `start` may be combined in any number of times.
template <class Result, class Value, class Combine>
Result parallel_reduce(int threads, std::size_t count, Result start, const Value& value,
                       const Combine& combine) {
  const std::vector results =
      map_ranges<Result>(threads, count, [&](std::size_t first, std::size_t end) {
        Result result = start;
        for (std::size_t i = first; i < end; ++i) result = combine(result, value(i));
        return result;
      });
  return std::accumulate(results.begin(), results.end(), start, combine);
}

// Returns the largest value(i), or 0 if that is more.
double parallel_max(int threads, std::size_t count, const auto& value) {
  return parallel_reduce(threads, count, 0.0, value,
                         [](double a, double b) { return std::max(a, b); });
}

bool parallel_any(int threads, std::size_t count, const auto& holds) {
  return parallel_reduce(threads, count, 0U, holds, std::bit_or<unsigned>()) != 0;
}

// Returns the array of value(i) for each i below `count`.
template <class Element>
UninitializedVector<Element> parallel_array(int threads, std::size_t count, const auto& value) {
  UninitializedVector<Element> array(count);
  parallel_for(threads, count, 4 * kMeshGrain, [&](std::size_t i) { array[i] = value(i); });
  return array;
}

// Returns the sum of size(i) before each i up to `count`, so the last element is the total.
std::vector<std::size_t> offsets_of(std::size_t count, const auto& size) {
  std::vector<std::size_t> offsets(count + 1);
  for (std::size_t i = 0; i < count; ++i) offsets[i + 1] = offsets[i] + size(i);
  return offsets;
}

// Empties a container, and frees its memory.
template <class Container>
void discard(Container& container) {
  container = Container();
}

}  // namespace mpitrace
