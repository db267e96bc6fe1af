#pragma once

#include <filesystem>
#include <span>

namespace mpitrace {

// Where a file that a model names is, in one of `folders`; if nowhere, where it should be. The
// name may be a URI, or a path on the exporter's machine.
std::filesystem::path find_named_file(std::string_view name,
                                      std::span<const std::filesystem::path> folders);

}  // namespace mpitrace
