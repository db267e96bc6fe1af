#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace mpitrace {

// For arrays of millions. Elements start uninitialised, so that the threads that fill them also
// take the page faults, and lie in huge pages where the system has them.
template <class Element>
struct BulkAllocator {
  using value_type = Element;

  BulkAllocator() = default;
  template <class Other>
  BulkAllocator(const BulkAllocator<Other>& /*other*/) {}

  Element* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(Element);
    void* memory = ::operator new(bytes, alignment(count));
    if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<Element*>(memory);
  }

  void deallocate(Element* memory, std::size_t count) {
    ::operator delete(memory, alignment(count));
  }

  void construct(Element* /*place*/) {}

  bool operator==(const BulkAllocator&) const = default;

 private:
  static constexpr std::size_t kCacheLine = 64;
  static constexpr std::size_t kHugePage = std::size_t{2} << 20U;

  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{count * sizeof(Element) >= kHugePage ? kHugePage : kCacheLine};
  }
};

template <class Element>
using Bulk = std::vector<Element, BulkAllocator<Element>>;

}  // namespace mpitrace
