#include "common/mpi/broadcast.h"

#include <algorithm>

#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

// Only the master's `size` is used, and every rank returns it. A size of 0 ends the stream.
int broadcast_chunk(const World& world, char* data, int size) {
  // SimGrid never completes a collective call that has one rank.
  if (world.size() == 1) return size;
  const auto broadcast = [&](void* values, int count, MPI_Datatype type) {
    run_collective(world, [&](MPI_Request* request) {
      return MPI_Ibcast(values, count, type, kMasterRank, world.shared().leaders, request);
    });
  };
  broadcast(&size, 1, MPI_INT);
  if (size > 0) broadcast(data, size, MPI_BYTE);
  return size;
}

}  // namespace

std::streamsize BroadcastSender::xsputn(const char* data, std::streamsize size) {
  for (const char* end = data + size; data != end;) {
    const std::size_t taken = std::min<std::size_t>(end - data, kChunkBytes - chunk_.size());
    chunk_.insert(chunk_.end(), data, data + taken);
    data += taken;
    if (chunk_.size() == kChunkBytes) send_chunk();
  }
  return size;
}

void BroadcastSender::send_chunk() {
  bytes_sent_ += broadcast_chunk(world_, chunk_.data(), static_cast<int>(chunk_.size()));
  chunk_.clear();
}

void BroadcastSender::close() {
  if (closed_) return;
  closed_ = true;
  if (!chunk_.empty()) send_chunk();
  broadcast_chunk(world_, nullptr, 0);
  chunk_.shrink_to_fit();
}

BroadcastReceiver::int_type BroadcastReceiver::underflow() {
  const int size = ended_ ? 0 : broadcast_chunk(world_, chunk_.data(), 0);
  ended_ = size == 0;
  setg(chunk_.data(), chunk_.data(), chunk_.data() + size);
  return ended_ ? traits_type::eof() : traits_type::to_int_type(chunk_[0]);
}

void BroadcastReceiver::close() {
  while (!ended_) underflow();
}

}  // namespace mpitrace
