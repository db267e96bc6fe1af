#pragma once

#include <filesystem>
#include <span>

#include "common/formats/read_context.h"

namespace mpitrace {

// Looks in `folders` for a file that a model names, and returns its path, or the path that it would
// have in the first folder. The name may be a URI, a path on the exporter's machine, or in another
// letter case.
std::filesystem::path find_named_file(std::string_view name,
                                      std::span<const std::filesystem::path> folders,
                                      ReadContext& context);

}  // namespace mpitrace
