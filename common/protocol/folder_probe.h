#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mpitrace {

// A file as the master sees it. A rank that finds the same file at that path shares its folder.
struct ProbedFile {
  std::string path;
  // The folder must be writable too.
  bool is_output = false;
  // An input's holds its inode number, size and time. The device's number differs between nodes.
  std::string identity{};
};

// Returns nothing if there is no such file.
std::optional<ProbedFile> probe_file(const std::string& path, bool is_output);

// Asks a rank whether it sees these files, and about its node.
struct Probe {
  std::vector<ProbedFile> files;
};

struct ProbeResult {
  std::string host;
  // The node is known by its first rank.
  int node = 0;
  int threads = 1;
  // Only a node's first rank gives this.
  std::uint64_t available_bytes = 0;
  // This indexes the first of the files that the rank does not share, or is -1.
  int unshared = -1;
};

// Returns the value of ProbeResult::unshared for the calling process.
int find_unshared(const Probe& probe);

}  // namespace mpitrace
