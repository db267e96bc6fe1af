#include <algorithm>
#include <utility>

#include "master/check/check.h"

namespace mpitrace {
namespace {

// A picture with a longer side than this is tested at every second pixel, or third, and so on.
constexpr int kMaxPixelsAcross = 4096;

void thin_out_pixels(Scene& scene) {
  const Resolution size = scene.resolution;
  const int stride = (std::max(size.width, size.height) - 1) / kMaxPixelsAcross + 1;
  scene.resolution = size.coarsened(stride);
  for (Camera& camera : scene.cameras) camera = camera.coarsened(stride);
}

bool sees_anything(BlockRenderer& renderer, StripLayout strips) {
  for (int strip = 0; strip < strips.count(); ++strip) {
    renderer.take(Block{strips.rect_of(strip)});
    while (renderer.work()) continue;
    while (const std::optional<RoutedMessage> next = renderer.next_message()) {
      const auto* finished = std::get_if<FinishedStrip>(&next->message);
      if (finished != nullptr && finished->work.by_rank[0].stats.rays.eye_hits > 0) return true;
    }
  }
  return false;
}

}  // namespace

void warn_of_empty_views(ReadContext& context, const RendererFactory& make_renderer) {
  auto probe = std::make_unique<Scene>(context.builder.scene);
  probe->crop = {};
  // A shape that is in view counts, even if it faces away.
  for (Material& material : probe->materials) material.single_sided = Toggle::kOff;

  probe->params = {};
  probe->params.renderer = Renderer::kFlat;
  thin_out_pixels(*probe);
  // An animation's frames are not checked, only its declared camera. With keyframes, that is the C
  // line's camera, or the first keyframe's if there is none.
  if (probe->views[0].is_frame()) probe->views.resize(1);
  for (View& view : probe->views) view = probe->still_view(view.camera_index);
  Batch batch;
  batch.strips = {probe->resolution.width, probe->resolution.height, kEfficientRows};
  const std::vector<View> views = probe->views;
  std::unique_ptr<BlockRenderer> renderer;
  for (; batch.first_view < std::ssize(views); ++batch.first_view) {
    renderer = make_renderer(batch, std::exchange(probe, nullptr), std::move(renderer), nullptr);
    batch.source = SceneSource::kKept;
    if (sees_anything(*renderer, batch.strips)) continue;
    const int camera = views[batch.first_view].camera_index;
    context.diagnostics.warn(context.builder.source_map.cameras[camera],
                             "this camera sees nothing: no shape is in its view");
  }
}

}  // namespace mpitrace
