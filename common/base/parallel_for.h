#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace mpitrace {

// Calls body(i) for each i below `count`, on the calling thread and up to threads - 1 more. A
// thread takes `grain` indices at a time. An exception from any thread is rethrown here.
template <class Body>
void parallel_for(int threads, std::size_t count, std::size_t grain, const Body& body) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t first = next.fetch_add(grain); first < count; first = next.fetch_add(grain)) {
      for (std::size_t i = first; i < std::min(count, first + grain); ++i) body(i);
    }
  };
  const std::size_t useful = std::min<std::size_t>(threads, (count + grain - 1) / grain);
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < useful; ++i) helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace mpitrace
