#pragma once

#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

struct ExrChannel {
  // As OpenEXR numbers them.
  enum class Type : std::uint8_t { kUint, kHalf, kFloat };

  const char* name;
  Type type;
};

// In the order of PixelRows.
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
