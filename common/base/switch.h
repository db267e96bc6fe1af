#pragma once

#include <cstdint>

#include "common/base/names.h"

namespace mpitrace {

enum class Switch : std::uint8_t { kAuto, kOn, kOff };
template <>
inline constexpr std::array kNames<Switch> = {"auto", "on", "off"};

}  // namespace mpitrace
