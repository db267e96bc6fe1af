#pragma once

#include <span>
#include <string>

#include "common/mpi/world.h"

namespace mpitrace {

// An existing file of which each rank writes its own parts, by MPI-IO. Failures throw
// std::runtime_error, and call the file `name`.
class SharedFile {
 public:
  // Returns whether the job can use MPI-IO on the file. A rank alone may not have started MPI, a
  // simulated cluster has no disks, and ROMIO takes what precedes a colon for a file system's name.
  // Open MPI adds a suffix to the path in a buffer of 256 bytes, which it does not check.
  static bool is_available(const World& world, const std::string& path) {
    constexpr std::size_t kLongestPath = 220;
    return world.size() > 1 && !is_simulated() && path.find(':') == std::string::npos &&
           path.size() <= kLongestPath;
  }

  // This and close() are collective and block, so the ranks should have just met.
  SharedFile(const World& world, const std::string& path, std::string name);
  ~SharedFile();
  void close();

  void write(std::uint64_t offset, std::string_view bytes);
  // A rank may read only what it has written itself.
  void read(std::uint64_t offset, std::span<char> bytes);

 private:
  struct Handle;

  void check(int code) const;
  template <class Byte, class Call>
  void transfer(std::uint64_t offset, std::span<Byte> bytes, const Call& call);

  const World& world_;
  const std::string name_;
  const std::unique_ptr<Handle> handle_;
};

}  // namespace mpitrace
