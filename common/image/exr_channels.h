#pragma once

#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

struct ExrChannel {
  // The values match Imf::PixelType.
  enum class Type : std::uint8_t { kUint, kHalf, kFloat };

  const char* name;
  Type type;
};

// Returns the file's channels in the order in which PixelRows holds them.
inline std::vector<ExrChannel> exr_channels(const Encoding& encoding) {
  using Type = ExrChannel::Type;
  const Type usual = encoding.exr_type == ExrType::kHalf ? Type::kHalf : Type::kFloat;
  std::vector<ExrChannel> all = {{"R", usual}, {"G", usual}, {"B", usual}};
  const auto add = [&](Aov aov, Type type, std::initializer_list<const char*> names) {
    if (!encoding.channels.has(aov)) return;
    for (const char* name : names) all.push_back({name, type});
  };
  add(Aov::kAlpha, usual, {"A"});
  add(Aov::kDepth, Type::kFloat, {"Z"});
  add(Aov::kNormal, usual, {"N.X", "N.Y", "N.Z"});
  add(Aov::kAlbedo, usual, {"albedo.R", "albedo.G", "albedo.B"});
  add(Aov::kId, Type::kUint, {"id"});
  return all;
}

}  // namespace mpitrace
