#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "common/image/encoding.h"

namespace mpitrace {

struct ImagePath {
  std::filesystem::path path;
  ImageFormat format = ImageFormat::kExr;
  // Then # is a letter in it.
  bool is_named_after_scene = false;
};

// Without `given` paths, the scene's name with .exr and .ppm, in the current folder.
// Throws InputError for a name that says no format.
std::vector<ImagePath> name_images(const std::vector<std::string>& given,
                                   const std::filesystem::path& scene);

// With -camN before each extension. `camera` indexes Scene::cameras.
std::vector<ImagePath> with_camera_number(std::vector<ImagePath> images, int camera);

// With the number in place of each file name's last run of #, or else of -#### before its
// extension.
std::vector<ImagePath> with_frame_number(std::vector<ImagePath> images, int frame);

// Each once.
std::vector<ImageFormat> formats_of(const std::vector<ImagePath>& images);

// Throws InputError unless all can be written, are different files, and are none of the inputs.
void check_writable(const std::vector<std::filesystem::path>& paths,
                    const std::set<std::filesystem::path>& real_inputs);

}  // namespace mpitrace
