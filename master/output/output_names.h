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
};

struct ImagePath {
  std::filesystem::path path;
  ImageFormat format = ImageFormat::kExr;
  Numbering numbering = Numbering::kHashes;
};

// Returns the format that the name's extension stands for.
std::optional<ImageFormat> image_format_of(const std::filesystem::path& path);

// Returns the images to write. With no `given` paths, they are the scene's name with .exr and .ppm,
// in the current folder. Throws InputError for a name whose extension is not an image format.
std::vector<ImagePath> name_images(const std::vector<std::string>& given,
                                   const std::filesystem::path& scene);

// Inserts -camN before each extension. `camera` indexes Scene::cameras.
std::vector<ImagePath> with_camera_number(std::vector<ImagePath> images, int camera);

// Returns whether the file's name, without its folder, has exactly one conversion such as %04d, and
// no other % but %%.
bool has_printf_number(const std::filesystem::path& path);

// Puts the frame's number into each file's name. To append it is to put -#### before the extension.
std::vector<ImagePath> with_frame_number(std::vector<ImagePath> images, int frame);

// Returns the distinct formats, in the enum's order.
std::vector<ImageFormat> formats_of(const std::vector<ImagePath>& images);

// Throws InputError unless the paths are writable, are distinct files, and are not in
// `real_inputs`, the scene's files with links followed. It finds out by creating and removing
// part files.
void check_writable(const std::vector<std::filesystem::path>& paths,
                    const std::set<std::filesystem::path>& real_inputs);

}  // namespace mpitrace
