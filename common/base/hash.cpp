#include "common/base/hash.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <new>

namespace mpitrace {

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

RunningHash::RunningHash() : state_(XXH3_createState(), XXH3_freeState) {
  // The reset fails only if the state could not be allocated.
  if (XXH3_64bits_reset(state_.get()) != XXH_OK) throw std::bad_alloc();
}

void RunningHash::add(std::string_view bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

std::uint64_t RunningHash::value() const { return XXH3_64bits_digest(state_.get()); }

std::string RunningHash::hex() const { return fmt::format("{:016x}", value()); }

}  // namespace mpitrace
