#pragma once

#include "master/cli/options.h"

namespace mpitrace {

// Returns the files of one of the scene's pictures: of that `frame` of its animation, of that
// `camera` under --camera all, or else of its only still. Throws InputError if a picture that needs
// a number in its name goes to standard output.
std::vector<ImagePath> name_picture(const Options& options, std::optional<int> frame = {},
                                    std::optional<int> camera = {});

// Returns the name of the checkpoint of a run whose first picture goes to `first_images`.
std::filesystem::path checkpoint_path_of(const Options& options,
                                         const std::vector<ImagePath>& first_images);

}  // namespace mpitrace
