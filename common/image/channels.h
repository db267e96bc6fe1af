#pragma once

#include <bit>
#include <cstdint>

#include "common/base/names.h"

namespace mpitrace {

inline constexpr int kColourChannels = 3;

// What a picture may hold besides its colour, in the order of its channels.
enum class Aov : std::uint8_t { kAlpha, kDepth, kNormal, kAlbedo, kId };
template <>
inline constexpr std::array kNames<Aov> = {"alpha", "depth", "normal", "albedo", "id"};

class Channels {
 public:
  bool has(Aov aov) const { return (chosen_ & bit(aov)) != 0; }
  void set(Aov aov, bool wanted) { chosen_ = wanted ? chosen_ | bit(aov) : chosen_ & ~bit(aov); }

  // The number of its first channel.
  int first(Aov aov) const {
    const std::uint32_t before = chosen_ & (bit(aov) - 1);
    const std::uint32_t triples = before & (bit(Aov::kNormal) | bit(Aov::kAlbedo));
    return kColourChannels + std::popcount(before) + 2 * std::popcount(triples);
  }
  int count() const { return first(Aov::kId) + (has(Aov::kId) ? 1 : 0); }
  // Of formats that hold only colour and alpha.
  int display_count() const { return first(Aov::kDepth); }

 private:
  static constexpr std::uint32_t bit(Aov aov) { return 1U << static_cast<unsigned>(aov); }

  std::uint32_t chosen_ = 0;
};

}  // namespace mpitrace
