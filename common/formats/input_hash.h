#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace mpitrace {

// A path on which a scene's picture depends.
struct InputFile {
  std::filesystem::path path;
  // This is the hash of the unpacked contents. A file that was looked for in vain has none.
  std::optional<std::uint64_t> hash;
  // If this is set, the hash covers only the frames of a trajectory on which the picture depends.
  bool is_frame = false;

  bool operator==(const InputFile&) const = default;
};

// The hash of a scene's files, as docs/checkpoints.md defines it. The scene's own file comes first,
// and its name and folder do not count. The others may be added in any order, and repeatedly.
class InputHash {
 public:
  // Records a path by which the scene names a file. Several paths may lead to one `real_path`.
  void add_name(const std::filesystem::path& path, const std::filesystem::path& real_path);
  void add_contents(const std::filesystem::path& real_path, std::uint64_t content_hash,
                    bool is_frame = false);
  void add_absent(const std::filesystem::path& path) { absent_.insert(path); }

  // Returns each path by which a file was read or looked for in vain.
  std::vector<InputFile> files() const;
  // `format` is the format in which the scene's own file was read.
  std::string hex(std::string_view format) const;

 private:
  std::string name_from_scene(const std::filesystem::path& path) const;

  std::filesystem::path scene_;
  std::map<std::string, std::filesystem::path> real_paths_;
  // A file has several hashes if it changed while the scene was being read.
  std::map<std::filesystem::path, std::set<std::pair<std::uint64_t, bool>>> content_hashes_;
  std::set<std::filesystem::path> absent_;
};

}  // namespace mpitrace
