#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/formats/read_context.h"

namespace mpitrace {

struct SceneRead {
  Scene scene;
  // As they would be printed.
  std::string messages;
  bool failed = false;
};

SceneRead read_file(const std::filesystem::path& path, const ReadOptions& options = {});

// The messages call the file "scene" and its extension.
SceneRead read_text(std::string_view text, std::string_view extension = ".rt",
                    const ReadOptions& options = {});

// These two throw if the scene has an error.
Scene scene_of(std::string_view text, std::string_view extension = ".rt");
Scene shipped_scene(std::string_view name);

// As if each pair were given as --name value.
// As it is broadcast.
std::string bytes_of(const Scene& scene);

ReadOptions with_flags(std::initializer_list<std::pair<std::string_view, std::string_view>> flags);

// At full precision, as .rt has them.
std::string typed(Vec3 point);

}  // namespace mpitrace
