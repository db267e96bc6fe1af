#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The calling process's resource usage, CPU affinity and heap.
namespace mpitrace {

using CoreList = std::vector<int>;

std::string host_name();
double process_cpu_seconds();
std::uint64_t peak_resident_bytes();

// Returns the cores that the calling thread is bound to.
CoreList bound_cores();

// Binds the calling thread, and the threads that it starts later, as far as the system permits.
void bind_thread(const CoreList& cores);

// Lets the heap keep a few megabytes of free memory. zlib allocates and frees a quarter of a
// megabyte for each scanline of an EXR file, and would otherwise fault in fresh pages every time.
void keep_freed_memory();

// Returns the heap's free memory to the operating system.
void release_free_memory();

// Returns the cores that this process could be bound to: all the machine's, or those of its cpuset,
// as in a SLURM allocation.
CoreList permitted_cores();

}  // namespace mpitrace
