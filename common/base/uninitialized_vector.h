#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace mpitrace {

inline constexpr std::size_t kCacheLine = 64;

// An allocator for arrays of millions of elements. The elements start uninitialised, so that the
// threads that fill them also take the page faults. The array is aligned to a cache line.
template <class Element>
struct UninitializedAllocator {
  using value_type = Element;

  UninitializedAllocator() = default;
  template <class Other>
  UninitializedAllocator(const UninitializedAllocator<Other>& /*other*/) {}

  Element* allocate(std::size_t count) {
    return static_cast<Element*>(::operator new(count * sizeof(Element), kAlignment));
  }

  void deallocate(Element* memory, std::size_t /*count*/) { ::operator delete(memory, kAlignment); }

  void construct(Element* /*element*/) {}

  bool operator==(const UninitializedAllocator&) const = default;

 private:
  static constexpr std::align_val_t kAlignment{kCacheLine};
};

template <class Element>
using UninitializedVector = std::vector<Element, UninitializedAllocator<Element>>;

}  // namespace mpitrace
