#pragma once

#include <ctime>

namespace mpitrace {

inline double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace mpitrace
