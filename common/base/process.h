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

// The cores that it could be bound to: the machine's, or its batch allocation's.
CoreList permitted_cores();

}  // namespace mpitrace
