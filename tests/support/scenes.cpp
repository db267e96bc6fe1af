#include "tests/support/scenes.h"

#include <fmt/format.h>

#include <sstream>

#include "common/protocol/wire.h"
#include "master/formats/read_scene.h"
#include "tests/support/scratch.h"

namespace mpitrace {
namespace {

Scene sound_scene(SceneRead read) {
  if (read.failed) throw std::runtime_error(read.messages);
  return std::move(read.scene);
}

}  // namespace

SceneRead read_file(const std::filesystem::path& path, const ReadOptions& options) {
  Reading reading(options);
  read_scene(path, std::nullopt, reading);
  return {std::move(reading.builder.scene), reading.diagnostics.to_text(reading.sources),
          reading.diagnostics.failed()};
}

SceneRead read_text(std::string_view text, std::string_view extension, const ReadOptions& options) {
  const Scratch scratch;
  return read_file(scratch.write(fmt::format("scene{}", extension), text), options);
}

Scene scene_of(std::string_view text, std::string_view extension) {
  return sound_scene(read_text(text, extension));
}

Scene shipped_scene(std::string_view name) {
  return sound_scene(read_file(std::filesystem::path(MPITRACE_SCENES) / name));
}

std::string bytes_of(const Scene& scene) {
  std::stringbuf bytes;
  save_scene(scene, bytes);
  return bytes.str();
}

ReadOptions with_flags(std::initializer_list<std::pair<std::string_view, std::string_view>> flags) {
  ReadOptions options;
  for (const auto& [name, value] : flags) {
    const Setting& setting = *std::ranges::find(all_settings(), name, &Setting::name);
    options.flags.push_back(checked_assignment(setting, value));
  }
  return options;
}

std::string typed(Vec3 point) { return fmt::format("{},{},{}", point.x, point.y, point.z); }

}  // namespace mpitrace
