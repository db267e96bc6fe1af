#include "master/formats/read_scene.h"

#include "master/formats/assets/model.h"
#include "master/formats/complete_scene.h"
#include "master/formats/readers.h"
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

}  // namespace

void read_scene(const std::filesystem::path& path, std::optional<SceneFormat> format,
                Reading& reading) {
  run_reader(path, format, reading);
  complete_scene(reading);
}

}  // namespace mpitrace
