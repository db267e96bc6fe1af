#pragma once

#include <array>
#include <cstdint>

#include "common/base/names.h"

namespace mpitrace {

// The instruction sets that the kernel is compiled for. kAuto is the widest that the processor has.
enum class Isa : std::uint8_t { kAuto, kScalar, kSse4, kAvx2, kAvx512, kNeon };
template <>
inline constexpr std::array kNames<Isa> = {"auto", "scalar", "sse4", "avx2", "avx512", "neon"};

}  // namespace mpitrace
