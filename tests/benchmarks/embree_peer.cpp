// Renders a scene on one thread with our camera and shading, and Embree's traversal in place of
// ours. Tries each of Embree's modes, writes a PPM, and prints the best processor times as JSON.
//
//   embree_peer SCENE SIDE OUT.ppm
#include <fmt/format.h>

#include <fstream>
#include <iostream>

#include "common/formats/read_scene.h"
#include "common/image/quantizer.h"
#include "tests/benchmarks/embree_accelerator.h"
#include "tests/benchmarks/processor_seconds.h"
#include "worker/render/build_scene.h"
#include "worker/render/kernels.h"
#include "worker/render/tile_tracer.h"

namespace mpitrace {
namespace {

using namespace HWY_NAMESPACE;

struct Trial {
  double trace_s = 1e9;
  std::string mode;
  RayCounts rays;
  std::string bytes;
};

// Renders one block of rows in every `stride`.
Trial render(const EmbreeScene& embree, const BuiltScene& built, int side, EmbreeMode mode,
             int stride) {
  constexpr int kBlockRows = 8;
  constexpr std::array kCalls = {"single rays", "packets", "coherent packets"};
  const auto tracer = std::make_unique<TileTracer>(built, [&](const SceneInView& scene) {
    return std::make_unique<EmbreeAccelerator>(embree, scene, mode);
  });
  const Quantizer quantizer({}, {});
  Trial trial{0, kCalls[static_cast<std::size_t>(mode.for_other_rays)], {}, {}};
  PixelRows block;
  const double start = processor_seconds();
  for (int y = 0; y < side; y += kBlockRows * stride) {
    block.reshape({0, side, {y, std::min(kBlockRows, side - y)}});
    trial.rays += tracer->render({0, side, block.rows}, block, 0);
    trial.bytes += quantizer.quantize(block, block.rows).bytes;
  }
  trial.trace_s = processor_seconds() - start;
  return trial;
}

void benchmark_modes(const char* path, int side, const char* out) {
  ReadOptions options;
  options.flags = {{find_setting("resolution"), fmt::format("{0}x{0}", side)}};
  ReadContext context(options);
  read_scene(path, std::nullopt, context);
  if (context.diagnostics.failed())
    throw std::runtime_error(context.diagnostics.to_text(context.sources));
  const Scene& scene = context.builder.scene;
  // A picture_fraction of 0 skips the item and light buffers, which Embree would not use.
  const BuiltScene built = build_scene(scene, scene.still_view(0), {.picture_fraction = 0});
  if (built.bricks.size() > 1 || built.has_instances_in(built.view_spaces[0]))
    throw std::runtime_error("Embree is not given instances");
  const Geometry geometry = built.bricks.empty() ? Geometry() : built.bricks[0].geometry(kOpaque);

  Trial best;
  const auto keep_if_best = [&](Trial trial) {
    if (trial.trace_s < best.trace_s) best = std::move(trial);
  };
  // In a large picture, the modes are compared on a part of the rows.
  const int stride = 1 + side / 2048 * 31;
  double build_s = 1e9;
  for (const RTCBuildQuality quality : {RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_HIGH}) {
    EmbreeScene embree(geometry, kernel_for(Isa::kAuto).node_width);
    const double start = processor_seconds();
    embree.build(quality);
    build_s = std::min(build_s, processor_seconds() - start);
    std::pair<double, EmbreeMode> fastest{1e9, {}};
    for (const EmbreeCall call : kEmbreeCalls) {
      for (const EmbreeCall for_eye_rays : kEmbreeCalls) {
        // Eye rays are at least as coherent as the others.
        if (for_eye_rays < call) continue;
        Trial trial = render(embree, built, side, {for_eye_rays, call}, stride);
        if (trial.trace_s < fastest.first) fastest = {trial.trace_s, {for_eye_rays, call}};
        if (stride == 1) keep_if_best(std::move(trial));
      }
    }
    keep_if_best(render(embree, built, side, fastest.second, 1));
  }
  std::ofstream(out, std::ios::binary) << fmt::format("P6\n{0} {0}\n255\n", side) << best.bytes;
  fmt::print(R"({{"build_s": {}, "trace_s": {}, "mode": "{}", "rays": {}}})", build_s, best.trace_s,
             best.mode, best.rays.total());
}

}  // namespace
}  // namespace mpitrace

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("usage: embree_peer SCENE SIDE OUT.ppm");
    mpitrace::benchmark_modes(argv[1], std::stoi(argv[2]), argv[3]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
