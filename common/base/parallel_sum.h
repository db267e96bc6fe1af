#pragma once

#include "common/base/parallel_for.h"

namespace mpitrace {

// Calls body(sum, i) for each i below `count`, where `sum` is one thread's copy of `start`. Returns
// the first copy after add() has been called on it with each of the others.
template <class Sum, class Body>
Sum parallel_sum(int threads, std::size_t count, const Sum& start, const Body& body) {
  constexpr std::size_t kLeastForAThread = 4;
  std::vector<Sum> parts(std::min<std::size_t>(threads, count / kLeastForAThread + 1));
  parallel_for(threads, parts.size(), 1, [&](std::size_t part) {
    Sum own = start;
    for (std::size_t i = part; i < count; i += parts.size()) body(own, i);
    parts[part] = std::move(own);
  });
  for (std::size_t i = 1; i < parts.size(); ++i) parts[0].add(parts[i]);
  return std::move(parts[0]);
}

}  // namespace mpitrace
