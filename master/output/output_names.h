#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

struct ImagePath {
  std::filesystem::path path;
  ImageFormat format = ImageFormat::kExr;
  // In a name that is derived from the scene's, # is literal and does not stand for a frame number.
  bool is_named_after_scene = false;
};

// Returns the format that the name's extension stands for.
std::optional<ImageFormat> image_format_of(const std::filesystem::path& path);

// Returns the images to write. With no `given` paths, they are the scene's name with .exr and .ppm,
// in the current folder. Throws InputError for a name whose extension is not an image format.
std::vector<ImagePath> name_images(const std::vector<std::string>& given,
                                   const std::filesystem::path& scene);

// Inserts -camN before each extension. `camera` indexes Scene::cameras.
std::vector<ImagePath> with_camera_number(std::vector<ImagePath> images, int camera);

// Replaces each file name's last run of # with the frame number. A name without # first gets -####
// before its extension.
std::vector<ImagePath> with_frame_number(std::vector<ImagePath> images, int frame);

// Returns the distinct formats, in the enum's order.
std::vector<ImageFormat> formats_of(const std::vector<ImagePath>& images);

// Throws InputError unless the paths are writable, are distinct files, and are not in
// `real_inputs`, the scene's files with links followed. It finds out by creating and removing
// part files.
void check_writable(const std::vector<std::filesystem::path>& paths,
                    const std::set<std::filesystem::path>& real_inputs);

}  // namespace mpitrace
