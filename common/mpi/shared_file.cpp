#include "common/mpi/shared_file.h"

#include <fmt/format.h>

#include "common/mpi/calls.h"

namespace mpitrace {

struct SharedFile::Handle {
  MPI_File file = MPI_FILE_NULL;
};

SharedFile::SharedFile(const World& world, const std::string& path, std::string name)
    : world_(world), name_(std::move(name)), handle_(std::make_unique<Handle>()) {
  const std::scoped_lock lock(world.mpi().mutex);
  check(MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_RDWR, MPI_INFO_NULL, &handle_->file));
}

SharedFile::~SharedFile() = default;

void SharedFile::close() {
  const std::scoped_lock lock(world_.mpi().mutex);
  check(MPI_File_close(&handle_->file));
}

void SharedFile::check(int code) const {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error(fmt::format("cannot write {}: {}", name_, text.data()));
}

// Heartbeats wait while a call blocks, so each call moves only a little.
template <class Byte, class Call>
void SharedFile::transfer(std::uint64_t offset, std::span<Byte> bytes, const Call& call) {
  constexpr std::size_t kBytesAtOnce = std::size_t{8} << 20U;
  for (std::size_t done = 0; done < bytes.size();) {
    const auto count = static_cast<int>(std::min(kBytesAtOnce, bytes.size() - done));
    const std::scoped_lock lock(world_.mpi().mutex);
    MPI_Status status;
    const std::uint64_t start = offset + done;
    check(call(handle_->file, static_cast<MPI_Offset>(start), &bytes[done], count, MPI_BYTE,
               &status));
    int moved = 0;
    MPI_Get_count(&status, MPI_BYTE, &moved);
    if (moved <= 0)
      throw std::runtime_error(fmt::format("cannot write all of {}; is the disk full?", name_));
    done += moved;
  }
}

void SharedFile::write(std::uint64_t offset, std::string_view bytes) {
  transfer(offset, std::span(bytes), MPI_File_write_at);
}

void SharedFile::read(std::uint64_t offset, std::span<char> bytes) {
  transfer(offset, bytes, MPI_File_read_at);
}

}  // namespace mpitrace
