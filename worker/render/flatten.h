#pragma once

#include <cstddef>

#include "worker/shade/built_scene.h"

// Flattens a BuiltScene without its buffers, or ViewBuffers, into contiguous bytes that hold no
// pointer, so that ranks can share it. flatten.cpp lists the values and tables in their order. A
// value is copied byte for byte, and a table or a vector is
//
//   table   = element count (size_t) | padding to the next cache line | elements
//   vector  = element count (size_t) | each element's values and tables
namespace mpitrace {

template <class Built>
std::size_t flattened_size(const Built& built);

// Moves the tables, and gives their memory back piece by piece, so that none is held twice. They
// must not be shared. `memory` must be aligned to a cache line, here and in view_flattened().
template <class Built>
void flatten(Built built, std::byte* memory, int threads);

// The result's tables point into `memory`, which must outlive it.
template <class Built>
Built view_flattened(const std::byte* memory);

}  // namespace mpitrace
