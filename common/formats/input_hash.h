#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace mpitrace {

// The hash of a scene's files, as docs/checkpoints.md defines it. The scene's own file comes first,
// and its name and folder do not count. The others may be added in any order, and repeatedly.
class InputHash {
 public:
  // Records a path by which the scene names a file. Several paths may lead to one `real_path`.
  void add_name(const std::filesystem::path& path, const std::filesystem::path& real_path);
  void add_contents(const std::filesystem::path& real_path, std::string_view bytes);

  // `format` is the format in which the scene's own file was read.
  std::string hex(std::string_view format) const;

 private:
  std::string name_from_scene(const std::filesystem::path& path) const;

  std::filesystem::path scene_;
  std::map<std::string, std::filesystem::path> real_paths_;
  // A file has several hashes if it changed while the scene was being read.
  std::map<std::filesystem::path, std::set<std::uint64_t>> content_hashes_;
};

}  // namespace mpitrace
