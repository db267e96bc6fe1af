#pragma once

#include <filesystem>

#include "common/formats/text/words.h"

// These functions are for enums whose names are file extensions.
namespace mpitrace {

// Returns the name that a compressed file has when it is unpacked.
inline std::filesystem::path without_gzip_suffix(std::filesystem::path path) {
  return equal_ignoring_case(path.extension().string(), ".gz") ? path.replace_extension() : path;
}

template <class Enum>
std::optional<Enum> named_by_extension(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  return extension.empty() ? std::nullopt : find_named<Enum>(std::string_view(extension).substr(1));
}

template <class Enum>
std::string unknown_extension(const std::filesystem::path& path) {
  return fmt::format("cannot tell the format of '{}': end its name in one of .{}",
                     printable(path.string()), joined(kNames<Enum>, " ."));
}

}  // namespace mpitrace
