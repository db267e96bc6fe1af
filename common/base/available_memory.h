#pragma once

#include <cstdint>

namespace mpitrace {

// Returns how many more bytes this node's part of the job may use: the least of what the kernel has
// available, what each enclosing cgroup leaves, and what SLURM has granted.
std::uint64_t available_memory_bytes();

// Returns what a node may hold for geometry, given the value of --memory, or 0 in its absence.
inline std::uint64_t geometry_budget(std::uint64_t given) {
  return given > 0 ? given : available_memory_bytes() / 5 * 4;
}

}  // namespace mpitrace
