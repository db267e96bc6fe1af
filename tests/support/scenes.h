#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/formats/read_context.h"

namespace mpitrace {

struct SceneRead {
  Scene scene;
  // These are the diagnostics, as they would be printed.
  std::string messages;
  bool failed = false;
};

SceneRead read_file(const std::filesystem::path& path, const ReadOptions& options = {});

// Reads `text` from a temporary file, whose name is "scene" with that extension.
SceneRead read_text(std::string_view text, std::string_view extension = ".rt",
                    const ReadOptions& options = {});

// scene_of() and shipped_scene() throw if the scene has an error.
Scene scene_of(std::string_view text, std::string_view extension = ".rt");
Scene shipped_scene(std::string_view name);

// Returns the scene's bytes, as they are broadcast.
std::string bytes_of(const Scene& scene);

// Returns the options that give each pair as --name value.
ReadOptions with_flags(std::initializer_list<std::pair<std::string_view, std::string_view>> flags);

// Writes a point at full precision, in the syntax of a .rt file.
std::string to_text(Vec3 point);

}  // namespace mpitrace
