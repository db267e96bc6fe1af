#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

#include "common/base/pages.h"

namespace mpitrace {

inline constexpr std::size_t kCacheLine = 64;

// An allocator for arrays of millions of elements. The elements start uninitialised, so that the
// threads that fill them also take the page faults. The array is aligned to a cache line. A
// large one has pages of its own, since malloc would keep them after it is freed.
template <class Element>
struct UninitializedAllocator {
  using value_type = Element;

  UninitializedAllocator() = default;
  template <class Other>
  UninitializedAllocator(const UninitializedAllocator<Other>& /*other*/) {}

  Element* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(Element);
    return static_cast<Element*>(bytes >= kMinBytesInPages ? allocate_pages(bytes)
                                                           : ::operator new(bytes, kAlignment));
  }

  void deallocate(Element* memory, std::size_t count) {
    const std::size_t bytes = count * sizeof(Element);
    bytes >= kMinBytesInPages ? free_pages(memory, bytes) : ::operator delete(memory, kAlignment);
  }

  void construct(Element* /*element*/) {}

  bool operator==(const UninitializedAllocator&) const = default;

 private:
  static constexpr std::align_val_t kAlignment{kCacheLine};
  static constexpr std::size_t kMinBytesInPages = std::size_t{64} << 10U;
};

template <class Element>
using UninitializedVector = std::vector<Element, UninitializedAllocator<Element>>;

}  // namespace mpitrace
