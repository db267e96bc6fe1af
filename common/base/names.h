#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace mpitrace {

// Specialised beside each enum that users type: its names, in the enum's order.
template <class Enum>
inline constexpr std::nullptr_t kNames = nullptr;

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return kNames<Enum>[static_cast<std::size_t>(value)];
}

}  // namespace mpitrace
