#pragma once

#include <cstdint>

#include "common/base/uninitialized_vector.h"

namespace mpitrace {

// Gives new numbers, from 0, to the elements of an array that one part of a mesh uses.
class Renumbering {
 public:
  explicit Renumbering(std::size_t size) : numbers_(size, kUnused) {}

  std::uint32_t number_of(std::uint32_t old) {
    if (numbers_[old] == kUnused) {
      numbers_[old] = used_.size();
      used_.push_back(old);
    }
    return numbers_[old];
  }

  // Returns the used elements, or nothing if the array is one that may be left empty, and is.
  template <class Array>
  Array select(const Array& all) const {
    Array selected(all.empty() ? 0 : used_.size());
    for (std::size_t i = 0; i < selected.size(); ++i) selected[i] = all[used_[i]];
    return selected;
  }

  // Returns the old numbers, in the order of the new ones.
  const UninitializedVector<std::uint32_t>& used() const { return used_; }

  // Takes time only for the used elements.
  void clear() {
    for (const std::uint32_t old : used_) numbers_[old] = kUnused;
    used_.clear();
  }

 private:
  static constexpr std::uint32_t kUnused = ~0U;
  UninitializedVector<std::uint32_t> numbers_;
  UninitializedVector<std::uint32_t> used_;
};

}  // namespace mpitrace
