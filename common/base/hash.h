#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace mpitrace {

// XXH3, of 64 bits.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0);

class RunningHash {
 public:
  RunningHash();
  void add(std::string_view bytes);
  // Sixteen hexadecimal digits.
  std::string hex() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace mpitrace
