#pragma once

#include <bit>
#include <cstdint>

#include "common/base/names.h"

namespace mpitrace {

inline constexpr int kColourChannels = 3;

// An arbitrary output variable: what a picture may hold besides its colour, in channel order.
enum class Aov : std::uint8_t { kAlpha, kDepth, kNormal, kAlbedo, kId };
template <>
inline constexpr std::array kNames<Aov> = {"alpha", "depth", "normal", "albedo", "id"};

// The AOVs that a picture has, and the indices of their channels, which follow the colour's.
class Channels {
 public:
  bool has(Aov aov) const { return (chosen_ & bit(aov)) != 0; }
  void set(Aov aov, bool wanted) { chosen_ = wanted ? chosen_ | bit(aov) : chosen_ & ~bit(aov); }

  // Returns the index of the AOV's first channel.
  int first(Aov aov) const {
    const std::uint32_t before = chosen_ & (bit(aov) - 1);
    // The normal and the albedo have three channels each, and the other AOVs one.
    const std::uint32_t triples = before & (bit(Aov::kNormal) | bit(Aov::kAlbedo));
    return kColourChannels + std::popcount(before) + 2 * std::popcount(triples);
  }
  int count() const { return first(Aov::kId) + (has(Aov::kId) ? 1 : 0); }
  // Returns the number of channels in formats that hold only colour and alpha.
  int display_count() const { return first(Aov::kDepth); }

 private:
  static constexpr std::uint32_t bit(Aov aov) { return 1U << static_cast<unsigned>(aov); }

  std::uint32_t chosen_ = 0;
};

}  // namespace mpitrace
