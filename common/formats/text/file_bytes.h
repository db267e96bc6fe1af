#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "common/base/hash.h"

namespace mpitrace {

// Returns fewer than `count` bytes if the file ends or cannot be read.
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

// Hashes the file without holding all of it in memory. A file that cannot be read counts as empty.
inline std::string hash_file(const std::filesystem::path& path) {
  RunningHash hash;
  std::ifstream file(path, std::ios::binary);
  for (std::string buffer(std::size_t{1} << 18U, '\0'); file;)
    hash.add({buffer.data(),
              static_cast<std::size_t>(file.read(buffer.data(), std::ssize(buffer)).gcount())});
  return hash.hex();
}

}  // namespace mpitrace
