#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

// How a frame's number gets into a file's name.
enum class Numbering : std::uint8_t {
  // It replaces the last run of #, or is appended if there is none.
  kHashes,
  // It is appended, since any # in a name that is derived from the scene's is literal.
  kAppended,
  // The name is a format for printf, for which has_printf_number() holds.
  kPrintf,
  // It is appended after a dot, as in Tachyon's default name.
  kDotted,
};

inline constexpr std::string_view kSceneNameField = "{name}";

struct ImagePath {
  std::filesystem::path path;
  ImageFormat format = ImageFormat::kExr;
  Numbering numbering = Numbering::kHashes;
};

// Returns the format that the name's extension stands for.
std::optional<ImageFormat> image_format_of(const std::filesystem::path& path);

// Returns the scene's name without its folder and extension. The number of LAMMPS' dump.100 stays.
std::string scene_name(const std::filesystem::path& scene);

// Returns the images to write. With no `given` paths, they are `stem` with .exr and .ppm,
// in the current folder. Throws InputError for a name whose extension is not an image format.
std::vector<ImagePath> name_images(const std::vector<std::string>& given, const std::string& stem);

// Inserts -camN before each extension. `camera` indexes Scene::cameras.
std::vector<ImagePath> with_camera_number(std::vector<ImagePath> images, int camera);

// Returns whether the file's name, without its folder, has exactly one conversion such as %04d, and
// no other % but %%.
bool has_printf_number(const std::filesystem::path& path);

// Puts the frame's number into each file's name. To append it is to put -#### before the extension.
std::vector<ImagePath> with_frame_number(std::vector<ImagePath> images, int frame);

// Returns whether the name tells the scenes of a movie apart: by {name}, or as a default name does.
bool is_named_after_scene(const ImagePath& image);
// Returns whether the name has a place for a frame's number.
bool asks_for_number(const ImagePath& image);
// Replaces each {name} with the scene's name, without its folder and extension.
std::vector<ImagePath> with_scene_name(std::vector<ImagePath> images,
                                       const std::filesystem::path& scene);

std::vector<std::filesystem::path> paths_of(const std::vector<ImagePath>& images);

[[noreturn]] void refuse_named_twice(const std::filesystem::path& path);

// Returns the distinct formats, in the enum's order.
std::vector<ImageFormat> formats_of(const std::vector<ImagePath>& images);

// Throws InputError if `target`, to which the path leads, is one of `real_inputs`.
void refuse_if_input(const std::filesystem::path& path, const std::filesystem::path& target,
                     const std::set<std::filesystem::path>& real_inputs);

// Throws InputError unless the paths are writable, are distinct files, and are not in
// `real_inputs`, the scene's files with links followed. It finds out by creating and removing
// part files.
void check_writable(const std::vector<std::filesystem::path>& paths,
                    const std::set<std::filesystem::path>& real_inputs);

}  // namespace mpitrace
