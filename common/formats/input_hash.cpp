#include "common/formats/input_hash.h"

#include <fmt/format.h>

#include "common/base/hash.h"

namespace mpitrace {

void InputHash::add_name(const std::filesystem::path& path,
                         const std::filesystem::path& real_path) {
  if (scene_.empty()) scene_ = path;
  real_paths_.try_emplace(path.native(), real_path);
}

void InputHash::add_contents(const std::filesystem::path& real_path, std::uint64_t content_hash,
                             bool is_frame) {
  content_hashes_[real_path].emplace(content_hash, is_frame);
}

// Returns the path relative to the scene's folder if it lies there. A prefix test is enough, since
// readers append a relative name to the folder of the file that contains it.
std::string InputHash::name_from_scene(const std::filesystem::path& path) const {
  if (path == scene_) return {};
  std::error_code ignored;
  const auto real_folder = [&](const std::filesystem::path& file) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored).parent_path(),
                                             ignored) /
           "";
  };
  // Canonical paths are tried first, so that the spelling of the scene's own path does not matter.
  for (const auto& [file, folder] :
       {std::pair(real_folder(path) / path.filename(), real_folder(scene_)),
        std::pair(path, scene_.parent_path() / "")}) {
    if (!folder.empty() && file.native().starts_with(folder.native()))
      return std::filesystem::path(file.native().substr(folder.native().size())).lexically_normal();
  }
  return path.lexically_normal();
}

std::vector<InputFile> InputHash::files() const {
  std::vector<InputFile> files;
  for (const auto& [path, real_path] : real_paths_) {
    const auto read = content_hashes_.find(real_path);
    if (read == content_hashes_.end()) continue;
    for (const auto& [content_hash, is_frame] : read->second)
      files.push_back({path, content_hash, is_frame});
  }
  for (const std::filesystem::path& path : absent_) files.push_back({path, std::nullopt});
  return files;
}

std::string InputHash::hex(std::string_view format) const {
  std::set<std::pair<std::string, std::uint64_t>> named;
  for (const auto& [path, content_hash, is_frame] : files()) {
    if (content_hash) named.emplace(name_from_scene(path), *content_hash);
  }
  RunningHash hash;
  hash.add(fmt::format("{}\n", format));
  for (const auto& [name, content_hash] : named)
    hash.add(fmt::format("{:016x} {}\n", content_hash, name));
  return hash.hex();
}

}  // namespace mpitrace
