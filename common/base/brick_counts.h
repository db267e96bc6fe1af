#pragma once

#include <cstdint>

namespace mpitrace {

// What loading the bricks of packed files has taken. A brick counts each time that it is loaded.
struct BrickCounts {
  std::uint64_t read = 0;
  std::uint64_t read_bytes = 0;
  // A brick is not built if none of its particles is shown, or if there is no room just then.
  std::uint64_t built = 0;
  std::uint64_t built_bytes = 0;
  std::uint64_t evicted = 0;
  // This is summed over the threads.
  double seconds = 0;

  BrickCounts& operator+=(const BrickCounts& other) {
    read += other.read;
    read_bytes += other.read_bytes;
    built += other.built;
    built_bytes += other.built_bytes;
    evicted += other.evicted;
    seconds += other.seconds;
    return *this;
  }
};

}  // namespace mpitrace
