#include "master/output/folder_listing.h"

#include <dirent.h>

#include <memory>

namespace mpitrace {

// Uses readdir(), since a folder may hold a million frames, and std::filesystem would build a path
// for each.
std::set<std::string> names_in(const std::filesystem::path& folder, std::string_view prefix) {
  std::set<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir((folder / ".").c_str()), closedir);
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    if (std::string_view(entry->d_name).starts_with(prefix)) names.emplace(entry->d_name);
  }
  return names;
}

bool FolderListing::has(const std::filesystem::path& path) {
  const auto [folder, is_new] = folders_.try_emplace(path.parent_path());
  if (is_new) folder->second = names_in(path.parent_path());
  return folder->second.contains(path.filename());
}

}  // namespace mpitrace
