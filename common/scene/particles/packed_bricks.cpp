#include "common/scene/particles/packed_bricks.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/read_at.h"

namespace mpitrace {

BrickReader::BrickReader(std::string path, std::size_t columns)
    : path_(std::move(path)),
      columns_(columns),
      descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    throw InputError(fmt::format(
        "cannot open {}: {}; every node reads a packed file, so it must be in a shared folder",
        path_, std::strerror(errno)));
  }
}

BrickReader::~BrickReader() { close(descriptor_); }

RowSpan BrickReader::read(const PackedBrick& brick, RowValues& buffer) const {
  buffer.resize(brick.particles * columns_);
  const std::span space(reinterpret_cast<char*>(buffer.data()), buffer.size() * sizeof(Value));
  const std::optional<std::string_view> bytes = read_at(descriptor_, brick.offset, space);
  if (!bytes) throw InputError(fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
  if (bytes->size() != space.size() || hash_of(*bytes) != brick.checksum) {
    throw InputError(fmt::format(
        "{} is damaged: the brick at byte {} does not match its checksum; pack it again", path_,
        brick.offset));
  }
  return {buffer, columns_};
}

}  // namespace mpitrace
