#pragma once

#include <cstdint>

namespace mpitrace {

// Returns how many more bytes this node's part of the job may use: the least of what the kernel has
// available, what each enclosing cgroup leaves, and what SLURM has granted.
std::uint64_t available_memory_bytes();

}  // namespace mpitrace
