#include "worker/render/kernels.h"

#include <fmt/format.h>
#include <hwy/targets.h>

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
  // This is Highway's bit for the target, or 0 if every processor of the architecture supports it.
  std::int64_t required_bit;
  const Kernel* kernel;
};

// The widest instruction set comes first.
constexpr std::array kTargets = {
#if HWY_ARCH_X86_64
    Target{Isa::kAvx512, HWY_AVX3, &N_AVX3::kKernel},
    Target{Isa::kAvx2, HWY_AVX2, &N_AVX2::kKernel}, Target{Isa::kSse4, HWY_SSE4, &N_SSE4::kKernel},
#elif HWY_ARCH_ARM_A64
    Target{Isa::kNeon, 0, &N_NEON::kKernel},
#endif
    Target{Isa::kScalar, 0, &N_SCALAR::kKernel}};

const Target* find_target(Isa isa) {
  for (const Target& target : kTargets) {
    const bool runs = (hwy::SupportedTargets() & target.required_bit) == target.required_bit;
    if (runs && (isa == Isa::kAuto || isa == target.isa)) return &target;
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
