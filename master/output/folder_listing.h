#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace mpitrace {

// Returns the names in a folder that start with `prefix`, or none if it cannot be read.
std::set<std::string> names_in(const std::filesystem::path& folder, std::string_view prefix = {});

// Tells which of very many paths exist, by listing each folder once. A parallel file system answers
// that far sooner than a stat() of each.
class FolderListing {
 public:
  bool has(const std::filesystem::path& path);

 private:
  std::map<std::string, std::set<std::string>> folders_;
};

}  // namespace mpitrace
