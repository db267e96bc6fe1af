#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "common/formats/read_context.h"

namespace mpitrace {

// Named by their files' extensions.
enum class SceneFormat : std::uint8_t { kRt, kSff, kContest, kNff, kTachyon };
template <>
inline constexpr std::array kNames<SceneFormat> = {"rt", "sff", "h", "nff", "dat"};

// Leaves the scene in reading.builder, with the settled settings in it; it is whole only if the
// diagnostics have not failed. Throws InputError for a fault that has no place in the file.
void read_scene(const std::filesystem::path& path, std::optional<SceneFormat> format,
                ReadContext& context);

}  // namespace mpitrace
