#include "master/formats/read_scene.h"

#include <numeric>

#include "master/formats/animate.h"
#include "master/formats/assets/model.h"
#include "master/formats/readers.h"
#include "master/limits.h"
#include "master/text/extension.h"

namespace mpitrace {
namespace {

// By SceneFormat.
constexpr std::array kReaders = {read_rt, read_sff, read_contest, read_nff, read_tachyon};

void run_reader(const std::filesystem::path& path, std::optional<SceneFormat> format,
                Reading& reading) {
  if (!format && named_by_extension<ModelKind>(path))
    return read_lone_model(reading.sources.stand_in(path), reading);
  const SourceFile& file = reading.sources.load(path);
  if (!format) format = named_by_extension<SceneFormat>(path);
  if (!format) {
    throw InputError(fmt::format("{}, or a model's in .{}, or give --format",
                                 unknown_extension<SceneFormat>(path),
                                 joined(kNames<ModelKind>, " .")));
  }
  kReaders[static_cast<std::size_t>(*format)](file, reading);
}

// Fills in what neither the file nor a flag has said.
void complete_sampling(TraceRules& rules) {
  constexpr int kRaysOfAPixel = 32;
  const int samples = std::max(rules.sampling.samples, rules.samples_across * rules.samples_across);
  const int usual = std::max(2, kRaysOfAPixel / samples);
  if (rules.sampling.light_rays == 0) rules.sampling.light_rays = usual;
  if (rules.occlusion.rays == 0 && rules.occlusion.sky != Rgb{}) rules.occlusion.rays = usual;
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
  const auto sets_size = [](const Assignment& each) { return each.setting->name == "resolution"; };
  if (std::ranges::any_of(reading.options.flags, sets_size)) throw InputError(message);
  if (reading.options.check) {
    reading.diagnostics.warn(reading.resolution_place, message);
  } else {
    reading.diagnostics.error(reading.resolution_place, message);
  }
}

}  // namespace

void read_scene(const std::filesystem::path& path, std::optional<SceneFormat> format,
                Reading& reading) {
  Settings& settings = reading.settings;
  settings.rules.sampling.light_rays = 0;
  run_reader(path, format, reading);
  check_picture_size(reading);
  complete_sampling(settings.rules);
  Scene& scene = reading.builder.scene;
  scene.resolution = settings.resolution;
  scene.crop = settings.crop;
  scene.rules = settings.rules;
  if (reading.diagnostics.has_errors()) return;
  check_crop(settings);
  reading.images.undo_gamma(settings.encoding.gamma);
  animate(reading);
}

std::vector<int> chosen_cameras(const Settings& settings, const Scene& scene) {
  const auto count = static_cast<int>(scene.cameras.size());
  if (settings.camera > count) {
    throw InputError(
        fmt::format("there is no camera {}: the scene has {}", settings.camera, count));
  }
  if (settings.camera != kAllCameras) return {settings.camera - 1};
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace mpitrace
