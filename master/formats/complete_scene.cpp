#include "master/formats/complete_scene.h"

#include <algorithm>

#include "common/base/error.h"
#include "master/formats/animate.h"
#include "master/limits.h"

namespace mpitrace {

namespace {

// Fills in what neither the file nor a flag has said.
void complete_sampling(Settings& settings) {
  constexpr int kRaysOfAPixel = 32;
  TraceRules& rules = settings.rules;
  const int usual = std::max(2, kRaysOfAPixel / rules.samples());
  if (!settings.counts_light_rays) rules.sampling.light_rays = usual;
  if (!settings.counts_occlusion_rays && rules.occlusion.sky != Rgb{}) rules.occlusion.rays = usual;
}

void check_crop(const Settings& settings) {
  const Rect& crop = settings.crop;
  const auto [width, height] = settings.resolution;
  if (crop.left + crop.width <= width && crop.rows.end() <= height) return;
  throw InputError(fmt::format("the crop {},{},{},{} reaches beyond the picture, which is {}x{}",
                               crop.left, crop.rows.first, crop.width, crop.rows.count, width,
                               height));
}

void check_picture_size(Reading& reading) {
  const auto [width, height] = reading.settings.resolution;
  if (std::max(width, height) <= kMaxPictureSide) return;
  const std::string message = fmt::format(
      "the picture is beyond the limit of {} pixels a side; give a smaller --resolution",
      kMaxPictureSide);
  const auto sets_size = [](const Assignment& each) {
    return each.setting->name == kResolutionSetting;
  };
  if (std::ranges::any_of(reading.options.flags, sets_size)) throw InputError(message);
  if (reading.options.check) {
    reading.diagnostics.warn(reading.resolution_place, message);
  } else {
    reading.diagnostics.error(reading.resolution_place, message);
  }
}

}  // namespace

void complete_scene(Reading& reading) {
  Settings& settings = reading.settings;
  check_picture_size(reading);
  complete_sampling(settings);
  Scene& scene = reading.builder.scene;
  scene.resolution = settings.resolution;
  scene.crop = settings.crop;
  scene.rules = settings.rules;
  if (reading.diagnostics.has_errors()) return;
  check_crop(settings);
  reading.images.undo_gamma(settings.encoding.gamma);
  animate(reading);
}

}  // namespace mpitrace
