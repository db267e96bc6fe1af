#pragma once

#include <array>
#include <cstdint>

#include "common/base/names.h"
#include "common/base/switch.h"
#include "common/image/encoding.h"
#include "common/image/strip_layout.h"

namespace mpitrace {

enum class Isa : std::uint8_t { kAuto, kScalar, kSse4, kAvx2, kAvx512, kNeon };
template <>
inline constexpr std::array kNames<Isa> = {"auto", "scalar", "sse4", "avx2", "avx512", "neon"};

// One picture's or one animation's work: all that a rank must know beside the scene.
struct Job {
  // Indexes Scene::cameras.
  int camera = 0;
  // Whether the scene is needed no more after this picture.
  bool is_last = true;
  StripLayout strips;
  Encoding encoding;
  Isa isa = Isa::kAuto;
  // 0 gives each rank its share of the cores.
  int threads = 0;
  // Whether a node's ranks share one copy of the built scene. kAuto does unless it is small.
  Switch sharing = Switch::kAuto;
  // Whether to report a Span for every patch.
  bool timeline = false;
  int ranks = 1;
  bool master_renders = true;
};

}  // namespace mpitrace
