#include "worker/render/kernels.h"

#include <fmt/format.h>
#include <hwy/detect_compiler_arch.h>

#include <array>

#include "common/base/error.h"

namespace mpitrace {

// lane_kernel.cpp defines a kKernel in Highway's namespace for each target.
namespace N_SCALAR {
extern const Kernel kKernel;
}
namespace N_SSE4 {
extern const Kernel kKernel;
}
namespace N_AVX2 {
extern const Kernel kKernel;
}
namespace N_NEON {
extern const Kernel kKernel;
}
namespace N_AVX3 {
extern const Kernel kKernel;
}

namespace {

struct Target {
  Isa isa;
  bool (*is_supported)();
  const Kernel* kernel;
};

bool always() { return true; }

#if HWY_ARCH_X86_64
// These test what Highway's targets need. Its own test is in a library that takes 4 ms to load.
bool has_sse4() {
  return __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
         __builtin_cpu_supports("aes");
}
bool has_avx2() {
  return has_sse4() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}
bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw");
}
#endif

// The widest instruction set comes first.
constexpr std::array kTargets = {
#if HWY_ARCH_X86_64
    Target{Isa::kAvx512, has_avx512, &N_AVX3::kKernel},
    Target{Isa::kAvx2, has_avx2, &N_AVX2::kKernel}, Target{Isa::kSse4, has_sse4, &N_SSE4::kKernel},
#elif HWY_ARCH_ARM_A64
    Target{Isa::kNeon, always, &N_NEON::kKernel},
#endif
    Target{Isa::kScalar, always, &N_SCALAR::kKernel}};

const Target* find_target(Isa isa) {
  for (const Target& target : kTargets) {
    if (target.is_supported() && (isa == Isa::kAuto || isa == target.isa)) return &target;
  }
  return nullptr;
}

const Target& require_target(Isa isa) {
  if (const Target* target = find_target(isa)) return *target;
  throw InputError(
      fmt::format("--isa {}: this processor does not have it; use --isa auto", name_of(isa)));
}

}  // namespace

bool is_supported(Isa isa) { return find_target(isa) != nullptr; }
Isa resolve_isa(Isa requested) { return require_target(requested).isa; }
const Kernel& kernel_for(Isa requested) { return *require_target(requested).kernel; }

}  // namespace mpitrace
