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

bool sees_anything(BlockRenderer& renderer, StripLayout strips) {
  for (int strip = 0; strip < strips.count(); ++strip) {
    renderer.take(Block{strips.rect_of(strip)});
    while (renderer.work()) continue;
    while (const std::optional<Addressed> next = renderer.next_message()) {
      const auto* finished = std::get_if<Finished>(&next->message);
      if (finished != nullptr && finished->work.credits[0].effort.rays.eye_hits > 0) return true;
    }
  }
  return false;
}

}  // namespace

void warn_of_blind_cameras(Reading& reading, const std::vector<int>& cameras,
                           const RendererFactory& make_renderer) {
  const auto probe = std::make_shared<Scene>(reading.builder.scene);
  probe->crop = {};
  probe->animation = {};
  probe->rules = {};
  probe->rules.renderer = Renderer::kFlat;
  thin_out_pixels(*probe);
  Job job;
  job.strips = {probe->resolution.width, probe->resolution.height, kEfficientRows};
  for (const int camera : cameras) {
    job.camera = camera;
    if (sees_anything(*make_renderer(job, probe, nullptr), job.strips)) continue;
    reading.diagnostics.warn(reading.builder.provenance.cameras[camera],
                             "this camera sees nothing: no shape is in its view");
  }
}

}  // namespace mpitrace
