#include <algorithm>
#include <utility>

#include "master/check/check.h"

namespace mpitrace {
namespace {

// A larger picture is probed at every second pixel, or third, and so on.
constexpr int kMostPixelsAcross = 4096;

void thin_out_pixels(Scene& scene) {
  const Resolution size = scene.resolution;
  const int stride = (std::max(size.width, size.height) - 1) / kMostPixelsAcross + 1;
  scene.resolution = size.coarsened(stride);
  for (Camera& camera : scene.cameras) camera = camera.coarsened(stride);
}

bool sees_anything(BlockRenderer& renderer, int height) {
  constexpr int kRows = 8;
  for (int y = 0; y < height; y += kRows) {
    renderer.submit({{y, std::min(kRows, height - y)}});
    while (renderer.work()) continue;
    const std::optional<Rendered> rendered = renderer.take_finished();
    if (rendered && rendered->effort.rays.eye_hits > 0) return true;
  }
  return false;
}

}  // namespace

void warn_of_blind_cameras(Reading& reading, const std::vector<int>& cameras,
                           const RendererFactory& make_renderer) {
  Job probe{reading.builder.scene, {}, Isa::kAuto, 1};
  probe.scene.rules = {};
  probe.scene.rules.renderer = Renderer::kFlat;
  thin_out_pixels(probe.scene);
  for (const int camera : cameras) {
    if (sees_anything(*make_renderer(probe, camera, 1), probe.scene.resolution.height)) continue;
    reading.diagnostics.warn(reading.builder.provenance.cameras[camera],
                             "this camera sees nothing: no shape is in its view");
  }
}

}  // namespace mpitrace
