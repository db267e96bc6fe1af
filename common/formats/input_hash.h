#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace mpitrace {

// The hash of a scene's files, as docs/checkpoints.md defines it. It does not depend on the order
// in which the files are read, on how often they are read, or on the scene's own name and folder.
class InputHash {
 public:
  // The first path that is added must be the scene's own. Several paths may lead to one file.
  void add_name(const std::filesystem::path& path, const std::filesystem::path& real_path);
  void add_contents(const std::filesystem::path& real_path, std::string_view bytes);

  // `format` is the format in which the scene's own file was read.
  std::string hex(std::string_view format) const;

 private:
  std::string name_from_scene(const std::filesystem::path& path) const;

  std::filesystem::path scene_;
  std::map<std::string, std::filesystem::path> real_paths_;
  // A file has several hashes if it changed while the scene was being read.
  std::map<std::filesystem::path, std::set<std::uint64_t>> contents_;
};

}  // namespace mpitrace
