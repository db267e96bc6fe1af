#include "worker/render/tracer.h"

#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>

#include "common/base/error.h"
#include "worker/render/coarse_tracer.h"

namespace mpitrace {

using MakeTracer = std::unique_ptr<Tracer>(const Scene& scene, const Camera& camera,
                                           Resolution size, int threads);

// lane_tracer.cpp defines one in Highway's namespace for each target.
namespace N_SCALAR {
MakeTracer make_lane_tracer;
}
namespace N_SSE4 {
MakeTracer make_lane_tracer;
}
namespace N_AVX2 {
MakeTracer make_lane_tracer;
}
namespace N_AVX3 {
MakeTracer make_lane_tracer;
}

namespace {

struct Kernel {
  Isa isa;
  // Highway's bit for it, or 0 if it runs anywhere.
  std::int64_t needs;
  MakeTracer* make;
};

// The widest comes first.
constexpr std::array kKernels = {
#if HWY_ARCH_X86_64
    Kernel{Isa::kAvx512, HWY_AVX3, N_AVX3::make_lane_tracer},
    Kernel{Isa::kAvx2, HWY_AVX2, N_AVX2::make_lane_tracer},
    Kernel{Isa::kSse4, HWY_SSE4, N_SSE4::make_lane_tracer},
#endif
    Kernel{Isa::kScalar, 0, N_SCALAR::make_lane_tracer}};

const Kernel* find_kernel(Isa isa) {
  for (const Kernel& kernel : kKernels) {
    const bool runs = (hwy::SupportedTargets() & kernel.needs) == kernel.needs;
    if (runs && (isa == Isa::kAuto || isa == kernel.isa)) return &kernel;
  }
  return nullptr;
}

const Kernel& require_kernel(Isa isa) {
  if (const Kernel* kernel = find_kernel(isa)) return *kernel;
  throw InputError(
      fmt::format("--isa {}: this processor does not have it; use --isa auto", name_of(isa)));
}

}  // namespace

bool is_supported(Isa isa) { return find_kernel(isa) != nullptr; }

Isa resolve_isa(Isa requested) { return require_kernel(requested).isa; }

std::unique_ptr<Tracer> make_tracer(const Scene& scene, const Camera& camera, Isa isa,
                                    int threads) {
  const int across = scene.rules.pixels_across;
  std::unique_ptr<Tracer> cells = require_kernel(isa).make(
      scene, camera.coarsened(across), scene.resolution.coarsened(across), threads);
  return across == 1 ? std::move(cells) : enlarge(std::move(cells), across);
}

}  // namespace mpitrace
