#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "common/formats/read_context.h"

namespace mpitrace {

// The scene formats are named by their files' extensions. Those of ParticleFormat follow, in order.
enum class SceneFormat : std::uint8_t {
  kRt,
  kSff,
  kContest,
  kNff,
  kTachyon,
  kLammps,
  kXyz,
  kPdb,
  kCif,
  kGro,
  kPly,
  kBricks
};
template <>
inline constexpr std::array kNames<SceneFormat> = {"rt",  "sff", "h",   "nff", "dat", "lammps",
                                                   "xyz", "pdb", "cif", "gro", "ply", "bricks"};

// Returns the scene format that the name's extension stands for, before any .gz.
std::optional<SceneFormat> scene_format_of(const std::filesystem::path& path);

// Returns the format of a file that is read as particles, given the value of --format.
std::optional<ParticleFormat> particle_format_of(const std::filesystem::path& path,
                                                 std::optional<SceneFormat> given);

// Reads the scene into context.builder, with the settings applied. The scene is complete only if
// the diagnostics have not failed. Throws InputError for an error that has no position in the file.
void read_scene(const std::filesystem::path& path, std::optional<SceneFormat> format,
                ReadContext& context);

}  // namespace mpitrace
