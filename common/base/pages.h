#pragma once

#include <cstddef>
#include <span>

// Memory in whole pages from the system, which takes it back at once when it is freed. A page takes
// no memory until it is written.
namespace mpitrace {

// Throws std::bad_alloc.
void* allocate_pages(std::size_t bytes);
void free_pages(void* memory, std::size_t bytes);

// Maps the pages that are about to be written in one call, which costs less than a fault for each.
void populate_pages(std::span<const std::byte> bytes);

// Gives back the pages that lie wholly within `bytes`, whose values are then lost. With this, one
// large array can shrink while another grows. The bytes must not lie in shared memory.
void release_pages(std::span<const std::byte> bytes);

}  // namespace mpitrace
