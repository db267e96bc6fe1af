#include "tests/support/scenes.h"

#include <fmt/format.h>

#include <sstream>

#include "common/formats/read_scene.h"
#include "common/scene/serialization.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

Scene valid_scene(SceneRead read) {
  if (read.failed) throw std::runtime_error(read.messages);
  return std::move(read.scene);
}

}  // namespace

SceneRead read_file(const std::filesystem::path& path, const ReadOptions& options) {
  ReadContext context(options);
  read_scene(path, std::nullopt, context);
  return {std::move(context.builder.scene), context.diagnostics.to_text(context.sources),
          context.diagnostics.failed()};
}

SceneRead read_text(std::string_view text, std::string_view extension, const ReadOptions& options) {
  const TempFolder folder;
  return read_file(folder.write(fmt::format("scene{}", extension), text), options);
}

Scene scene_of(std::string_view text, std::string_view extension) {
  return valid_scene(read_text(text, extension));
}

Scene shipped_scene(std::string_view name) {
  return valid_scene(read_file(std::filesystem::path(MPITRACE_SCENES) / name));
}

std::string bytes_of(const Scene& scene) {
  std::stringbuf bytes;
  serialize_scene(scene, bytes);
  return bytes.str();
}

ReadOptions with_flags(std::initializer_list<std::pair<std::string_view, std::string_view>> flags) {
  ReadOptions options;
  for (const auto& [name, value] : flags) {
    const Setting& setting = *find_setting(name);
    options.flags.push_back(checked_assignment(setting, value));
  }
  return options;
}

std::string to_text(Vec3 point) { return fmt::format("{},{},{}", point.x, point.y, point.z); }

}  // namespace mpitrace
