#include "common/mpi/broadcast.h"

#include <mpi.h>

#include <algorithm>

#include "common/base/time.h"
#include "common/mpi/world.h"

namespace mpitrace {
namespace {

// Workers wait here while the master reads the scene, so this one sleeps where MPI would spin.
int broadcast_size(int size) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&size, 1, MPI_INT, kMasterRank, MPI_COMM_WORLD, &request);
  IdleWait idle;
  int done = 0;
  for (MPI_Test(&request, &done, MPI_STATUS_IGNORE); done == 0;
       MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    idle.pause();
  }
  return size;
}

// `size` counts on the master only. Returns it on every rank; 0 ends the stream.
int broadcast_chunk(char* data, int size) {
  size = broadcast_size(size);
  if (size > 0) MPI_Bcast(data, size, MPI_BYTE, kMasterRank, MPI_COMM_WORLD);
  return size;
}

}  // namespace

std::streamsize BroadcastSender::xsputn(const char* data, std::streamsize size) {
  for (const char* end = data + size; data != end;) {
    const std::size_t taken = std::min<std::size_t>(end - data, chunk_bytes_ - chunk_.size());
    chunk_.insert(chunk_.end(), data, data + taken);
    data += taken;
    if (chunk_.size() == chunk_bytes_) send_chunk();
  }
  return size;
}

void BroadcastSender::send_chunk() {
  bytes_sent_ += broadcast_chunk(chunk_.data(), static_cast<int>(chunk_.size()));
  chunk_.clear();
}

void BroadcastSender::close() {
  if (closed_) return;
  closed_ = true;
  if (!chunk_.empty()) send_chunk();
  broadcast_chunk(nullptr, 0);
  chunk_.shrink_to_fit();
}

BroadcastReceiver::int_type BroadcastReceiver::underflow() {
  const int size = ended_ ? 0 : broadcast_chunk(chunk_.data(), 0);
  ended_ = size == 0;
  setg(chunk_.data(), chunk_.data(), chunk_.data() + size);
  return ended_ ? traits_type::eof() : traits_type::to_int_type(chunk_[0]);
}

void BroadcastReceiver::close() {
  while (!ended_) underflow();
}

}  // namespace mpitrace
