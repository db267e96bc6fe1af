#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace mpitrace {

// Returns the 64-bit XXH3 hash (Yann Collet's xxHash) of the bytes.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0);

// The same hash, computed incrementally.
class RunningHash {
 public:
  RunningHash();
  void add(std::string_view bytes);
  std::uint64_t value() const;
  // Returns the hash of all bytes so far, as sixteen hexadecimal digits.
  std::string hex() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace mpitrace
