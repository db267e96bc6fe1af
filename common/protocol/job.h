#pragma once

#include <array>
#include <cstdint>

#include "common/base/names.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"

namespace mpitrace {

enum class Isa : std::uint8_t { kAuto, kScalar, kSse4, kAvx2, kAvx512 };
template <>
inline constexpr std::array kNames<Isa> = {"auto", "scalar", "sse4", "avx2", "avx512"};

// What the master broadcasts, once.
struct Job {
  Scene scene;
  Encoding encoding;
  Isa isa = Isa::kAuto;
  // 0 gives each rank its share of the cores.
  int threads = 0;
};

}  // namespace mpitrace
