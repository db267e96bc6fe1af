#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace mpitrace {

// Fewer than `count` where the file ends or cannot be read.
inline std::string read_bytes(const std::filesystem::path& path, std::uintmax_t offset,
                              std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

inline std::string read_bytes(const std::filesystem::path& path) {
  return read_bytes(path, 0, std::filesystem::file_size(path));
}

}  // namespace mpitrace
