#pragma once

#include <cstdint>

#include "common/base/names.h"

namespace mpitrace {

enum class AutoToggle : std::uint8_t { kAuto, kOn, kOff };
template <>
inline constexpr std::array kNames<AutoToggle> = {"auto", "on", "off"};

}  // namespace mpitrace
