#include "master/formats/read_scene.h"

#include <numeric>

#include "master/formats/readers.h"
#include "master/limits.h"
#include "master/text/extension.h"

namespace mpitrace {
namespace {

// By SceneFormat.
constexpr std::array kReaders = {read_rt, read_sff, read_contest, read_nff};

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
  const SourceFile& file = reading.sources.load(path);
  if (!format) format = named_by_extension<SceneFormat>(path);
  if (!format) throw InputError(unknown_extension<SceneFormat>(path) + ", or give --format");
  kReaders[static_cast<std::size_t>(*format)](file, reading);

  check_picture_size(reading);
  Scene& scene = reading.builder.scene;
  scene.resolution = reading.settings.resolution;
  scene.rules = reading.settings.rules;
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
