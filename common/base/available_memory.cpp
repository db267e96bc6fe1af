#include "common/base/available_memory.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace mpitrace {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

// Returns the number that follows the word `key`, or that starts the file if there is no key.
std::optional<std::uint64_t> number_in(const std::filesystem::path& path,
                                       std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) continue;
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

// Only anonymous memory counts as used, since the kernel drops cached files to stay in the limit.
std::uint64_t left_in_cgroup(const std::filesystem::path& root, std::filesystem::path group,
                             const char* limit_file, std::string_view usage_key) {
  for (std::uint64_t least = kUnlimited;; group = group.parent_path()) {
    if (const std::optional<std::uint64_t> limit = number_in(root / group / limit_file)) {
      const std::uint64_t used = number_in(root / group / "memory.stat", usage_key).value_or(0);
      least = std::min(least, *limit - std::min(*limit, used));
    }
    if (group.empty()) return least;
  }
}

std::uint64_t left_in_cgroups() {
  std::uint64_t least = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  // A line is ID:CONTROLLERS:/PATH, and version 2 of cgroups names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find('/') + 1);
    if (line.starts_with("0::"))
      least = std::min(least, left_in_cgroup("/sys/fs/cgroup", group, "memory.max", "anon"));
    if (line.find(":memory:") != std::string::npos) {
      least = std::min(least, left_in_cgroup("/sys/fs/cgroup/memory", group,
                                             "memory.limit_in_bytes", "total_rss"));
    }
  }
  return least;
}

// SLURM counts in mebibytes, and 0 grants all the node's memory.
std::uint64_t granted_by_slurm() {
  const auto variable = [](const char* name) -> std::uint64_t {
    const char* text = std::getenv(name);
    return text == nullptr ? 0 : std::strtoull(text, nullptr, 10);
  };
  const std::uint64_t mebibytes =
      std::max(variable("SLURM_MEM_PER_NODE"),
               variable("SLURM_MEM_PER_CPU") * variable("SLURM_CPUS_ON_NODE"));
  return mebibytes == 0 ? kUnlimited : mebibytes << 20U;
}

}  // namespace

std::uint64_t available_memory_bytes() {
  const std::optional<std::uint64_t> kibibytes = number_in("/proc/meminfo", "MemAvailable:");
  return std::min(
      {kibibytes ? *kibibytes * 1024 : kUnlimited, left_in_cgroups(), granted_by_slurm()});
}

}  // namespace mpitrace
