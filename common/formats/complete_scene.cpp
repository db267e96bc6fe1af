#include "common/formats/complete_scene.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/formats/limits.h"
#include "common/formats/list_views.h"

namespace mpitrace {

namespace {

// Chooses the shadow and occlusion ray counts that neither the file nor a flag has given.
void complete_sampling(Settings& settings) {
  constexpr int kRaysPerPixel = 32;
  RenderParams& params = settings.params;
  const int default_rays = std::max(2, kRaysPerPixel / params.samples());
  if (!settings.light_rays_given) params.sampling.light_rays = default_rays;
  if (!settings.occlusion_rays_given && params.occlusion.sky != Rgb{})
    params.occlusion.rays = default_rays;
}

void check_crop(const Settings& settings) {
  const Rect& crop = settings.crop;
  const auto [width, height] = settings.resolution;
  if (crop.left + crop.width <= width && crop.rows.end() <= height) return;
  throw InputError(fmt::format("the crop {},{},{},{} reaches beyond the picture, which is {}x{}",
                               crop.left, crop.rows.first, crop.width, crop.rows.count, width,
                               height));
}

void check_picture_size(ReadContext& context) {
  const auto [width, height] = context.settings.resolution;
  if (std::max(width, height) <= kMaxPictureSide) return;
  const std::string message = fmt::format(
      "the picture is beyond the limit of {} pixels a side; give a smaller --resolution",
      kMaxPictureSide);
  if (is_assigned(context.options.flags, kResolutionSetting)) throw InputError(message);
  if (context.options.check) {
    context.diagnostics.warn(context.resolution_place, message);
  } else {
    context.diagnostics.error(context.resolution_place, message);
  }
}

void check_id_channel(const Scene& scene) {
  if (!scene.params.channels.has(Aov::kId) || scene.count() + scene.instances.size() <= kMaxIds)
    return;
  throw InputError(fmt::format(
      "the scene's shapes and instances are beyond the limit of {} for --aov id", kMaxIds));
}

// The geometry is built once for all frames, so a light's visible sphere cannot follow the light.
void hide_light_bodies(ReadContext& context) {
  Scene& scene = context.builder.scene;
  const std::vector<ShapeId>& bodies = context.builder.source_map.light_bodies;
  const auto is_body = [&](const Sphere& /*sphere*/, ShapeId id) {
    return std::ranges::binary_search(bodies, id);
  };
  if (!bodies.empty()) {
    for (ShapeBlock& block : scene.blocks) {
      const auto body = std::ranges::lower_bound(bodies, block.first_id);
      if (body != bodies.end() && *body < block.first_id + block.ids)
        block.erase_if<Sphere>(is_body);
    }
    context.diagnostics.note(
        "the lights move with the camera, so the spheres that show them are left out; "
        "--lights world keeps both in place");
  }
  if (std::ranges::any_of(scene.lights, [](const Light& light) { return light.radius > 0; }))
    context.diagnostics.note("the lights move with the camera, but the shapes that show them stay");
}

}  // namespace

void complete_scene(ReadContext& context) {
  Settings& settings = context.settings;
  check_picture_size(context);
  complete_sampling(settings);
  Scene& scene = context.builder.scene;
  scene.resolution = settings.resolution;
  scene.crop = settings.crop;
  // Without images the picture is the same either way, so the setting stays out of its identity.
  if (scene.image_maps.empty()) settings.params.mip_maps = Toggle::kOff;
  scene.params = settings.params;
  if (context.diagnostics.has_errors()) return;
  check_crop(settings);
  check_id_channel(scene);
  context.images.finish(settings.encoding.gamma, context.options.threads);
  if (const std::optional<int> frame = context.options.only_frame; frame && context.is_animated())
    settings.frames = {*frame, *frame};
  scene.views = list_views(context);
  // A still's lights are the same either way, so the setting stays out of its identity.
  if (!scene.views[0].is_frame()) settings.lights = LightFrame::kWorld;
  if (settings.lights == LightFrame::kCamera) hide_light_bodies(context);
}

}  // namespace mpitrace
