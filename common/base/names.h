#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace mpitrace {

// The names of an enum's values, in order. Each enum that users spell out specialises this.
template <class Enum>
inline constexpr std::nullptr_t kNames = nullptr;

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return kNames<Enum>[static_cast<std::size_t>(value)];
}

}  // namespace mpitrace
