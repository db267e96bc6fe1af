#pragma once

#include <filesystem>

#include "master/cli/options.h"

namespace mpitrace {

// Writes the file of --preview from a checkpoint alone, which a running job may be using. Of an
// animation it shows the earliest frame there. Throws InputError.
void preview_checkpoint(const std::filesystem::path& path, const Options& options);

}  // namespace mpitrace
