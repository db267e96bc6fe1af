#include "master/formats/read_scene.h"

#include "master/formats/assets/model.h"
#include "master/formats/complete_scene.h"
#include "master/formats/readers.h"
#include "master/text/extension.h"

namespace mpitrace {
namespace {

// By SceneFormat.
constexpr std::array kReaders = {read_rt, read_sff, read_contest, read_nff, read_tachyon};

void set_format(const SourceFile& file, std::string_view format, Reading& reading) {
  reading.format = format;
  for (const Assignment& flag : reading.options.flags)
    reading.check_heeded(*flag.setting, Place(file.text).substr(0, 0));
}

void run_reader(const std::filesystem::path& path, std::optional<SceneFormat> format,
                Reading& reading) {
  if (const auto kind = named_by_extension<ModelKind>(path); kind && !format) {
    const SourceFile& model = reading.sources.stand_in(path);
    set_format(model, name_of(*kind), reading);
    return read_lone_model(model, reading);
  }
  const SourceFile& file = reading.sources.load(path);
  if (!format) format = named_by_extension<SceneFormat>(path);
  if (!format) {
    throw InputError(fmt::format("{}, or a model's in .{}, or give --format",
                                 unknown_extension<SceneFormat>(path),
                                 joined(kNames<ModelKind>, " .")));
  }
  set_format(file, name_of(*format), reading);
  kReaders[static_cast<std::size_t>(*format)](file, reading);
}

}  // namespace

void read_scene(const std::filesystem::path& path, std::optional<SceneFormat> format,
                Reading& reading) {
  run_reader(path, format, reading);
  if (reading.builder.scene.materials.size() > kMaxMaterials)
    refuse_file(path, fmt::format("it is beyond the limit of {} materials", kMaxMaterials));
  complete_scene(reading);
}

}  // namespace mpitrace
