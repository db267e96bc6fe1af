#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpitrace {

using CoreList = std::vector<int>;

std::string host_name();
double process_cpu_seconds();
std::uint64_t peak_resident_bytes();

// The cores that this process is bound to.
CoreList bound_cores();

// Binds the calling thread, and those that it starts, as far as the system permits.
void bind_thread(const CoreList& cores);

// Lets the heap keep a few megabytes that it does not use. zlib takes and frees a quarter of one
// for each scanline of an EXR file, and would otherwise pay for fresh pages every time.
void keep_freed_memory();

// Gives the system what the heap no longer uses.
void release_free_memory();

// The cores that it could be bound to: the machine's, or its batch allocation's.
CoreList permitted_cores();

}  // namespace mpitrace
