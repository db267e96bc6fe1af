#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

namespace mpitrace {

// An immutable array of trivially copyable elements. It either shares ownership of its storage, or
// views memory that is kept alive elsewhere, such as a node's shared memory.
template <class Element>
class SharedSpan : public std::span<const Element> {
 public:
  SharedSpan() = default;

  // Without an owner, the elements must outlive the span and its copies.
  explicit SharedSpan(std::span<const Element> elements,
                      std::shared_ptr<const void> owner = nullptr)
      : std::span<const Element>(elements), owner_(std::move(owner)) {}

  template <class Allocator>
  SharedSpan(std::vector<Element, Allocator>&& elements) {
    const auto owner = std::make_shared<const std::vector<Element, Allocator>>(std::move(elements));
    *this = SharedSpan(*owner, owner);
  }

 private:
  static_assert(std::is_trivially_copyable_v<Element>);
  std::shared_ptr<const void> owner_;
};

}  // namespace mpitrace
