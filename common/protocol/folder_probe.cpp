#include "common/protocol/folder_probe.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace mpitrace {

std::optional<ProbedFile> probe_file(const std::string& path, bool is_output) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  // An output folder's file is the job's lock, whose name is unique and whose time keeps changing.
  if (is_output) return ProbedFile{path, true};
  return ProbedFile{path, false,
                    fmt::format("{} {} {}", status.st_ino, status.st_size, status.st_mtime)};
}

int find_unshared(const Probe& probe) {
  for (int index = 0; index < std::ssize(probe.files); ++index) {
    const auto& [path, is_output, identity] = probe.files[index];
    const std::optional<ProbedFile> seen = probe_file(path, is_output);
    const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
    if (!seen || seen->identity != identity || (is_output && access(folder.c_str(), W_OK) != 0))
      return index;
  }
  return -1;
}

}  // namespace mpitrace
