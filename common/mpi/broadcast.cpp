#include "common/mpi/broadcast.h"

#include <algorithm>

#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

// Only the master's `size` is used, and every rank returns it. A size of 0 ends the stream.
int broadcast_segment(const World& world, char* data, int size) {
  // SimGrid never completes a collective call that has one rank.
  if (world.size() == 1) return size;
  const auto broadcast = [&](void* values, int count, MPI_Datatype type) {
    run_collective(world, [&](MPI_Request* request) {
      return MPI_Ibcast(values, count, type, kMasterRank, world.mpi().leaders, request);
    });
  };
  broadcast(&size, 1, MPI_INT);
  if (size > 0) broadcast(data, size, MPI_BYTE);
  return size;
}

}  // namespace

std::streamsize BroadcastSender::xsputn(const char* data, std::streamsize size) {
  for (const char* end = data + size; data != end;) {
    const std::size_t taken = std::min<std::size_t>(end - data, kSegmentBytes - segment_.size());
    segment_.insert(segment_.end(), data, data + taken);
    data += taken;
    if (segment_.size() == kSegmentBytes) send_segment();
  }
  return size;
}

void BroadcastSender::send_segment() {
  bytes_sent_ += broadcast_segment(world_, segment_.data(), static_cast<int>(segment_.size()));
  segment_.clear();
}

void BroadcastSender::close() {
  if (closed_) return;
  closed_ = true;
  if (!segment_.empty()) send_segment();
  broadcast_segment(world_, nullptr, 0);
  segment_.shrink_to_fit();
}

BroadcastReceiver::int_type BroadcastReceiver::underflow() {
  const int size = ended_ ? 0 : broadcast_segment(world_, segment_.data(), 0);
  ended_ = size == 0;
  setg(segment_.data(), segment_.data(), segment_.data() + size);
  return ended_ ? traits_type::eof() : traits_type::to_int_type(segment_[0]);
}

void BroadcastReceiver::close() {
  while (!ended_) underflow();
}

}  // namespace mpitrace
