#include "master/output/process_tag.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <random>

#include "common/base/hash.h"
#include "common/base/process.h"

// A tag is NODE-PID-RANDOM.
namespace mpitrace {
namespace {

// The PID namespace is part of a node's hash, since containers may share a host name but number
// their processes separately.
std::string node_prefix() {
  std::error_code unknown;
  const std::string pid_namespace = std::filesystem::read_symlink("/proc/self/ns/pid", unknown);
  return fmt::format("{:012x}-", hash_of(host_name() + pid_namespace) >> 16U);
}

std::string& stored_part_tag() {
  static std::string tag = "0." + process_tag();
  return tag;
}

}  // namespace

const std::string& process_tag() {
  static const std::string tag =
      fmt::format("{}{}-{:08x}", node_prefix(), getpid(), std::random_device()());
  return tag;
}

const std::string& part_tag() { return stored_part_tag(); }

void set_masters_tag(int own_rank, std::string_view tag) {
  stored_part_tag() = fmt::format("{}.{}", own_rank, tag);
}

bool is_known_to_have_ended(std::string_view tag) {
  const std::string prefix = node_prefix();
  if (!tag.starts_with(prefix)) return false;
  pid_t process = 0;
  std::from_chars(tag.data() + prefix.size(), tag.data() + tag.size(), process);
  // Another tag with our own process id is from an earlier process that had this id.
  return process == getpid() ? tag != process_tag()
                             : process > 0 && kill(process, 0) != 0 && errno == ESRCH;
}

}  // namespace mpitrace
