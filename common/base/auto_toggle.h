#pragma once

#include <cstdint>

#include "common/base/names.h"

namespace mpitrace {

// The value of an on/off option that can also be left to the program.
enum class AutoToggle : std::uint8_t { kAuto, kOn, kOff };
template <>
inline constexpr std::array kNames<AutoToggle> = {"auto", "on", "off"};

}  // namespace mpitrace
