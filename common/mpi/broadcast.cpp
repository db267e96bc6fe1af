#include "common/mpi/broadcast.h"

#include <algorithm>

#include "common/mpi/calls.h"

namespace mpitrace {
namespace {

constexpr std::size_t kBroadcastSegmentBytes = std::size_t{4} << 20U;

// Only the sender's `size` is used, and every rank returns it. A size of 0 ends the stream.
int broadcast_segment(const World& world, const std::shared_ptr<BroadcastSegment>& segment,
                      std::size_t size) {
  const auto count = std::make_shared<int>(static_cast<int>(size));
  run_collective(world, count, [&](MPI_Request* request) {
    return MPI_Ibcast(count.get(), 1, MPI_INT, 0, world.mpi().builders, request);
  });
  if (*count == 0) return 0;
  run_collective(world, segment, [&](MPI_Request* request) {
    return MPI_Ibcast(segment->data(), *count, MPI_BYTE, 0, world.mpi().builders, request);
  });
  return *count;
}

}  // namespace

BroadcastSender::BroadcastSender(const World& world)
    : world_(world), segment_(std::make_shared<BroadcastSegment>(kBroadcastSegmentBytes)) {}

std::streamsize BroadcastSender::xsputn(const char* data, std::streamsize size) {
  for (const char* end = data + size; data != end;) {
    const std::size_t taken = std::min<std::size_t>(end - data, segment_->size() - filled_);
    std::copy_n(data, taken, segment_->data() + filled_);
    data += taken;
    filled_ += taken;
    if (filled_ == segment_->size()) send_segment();
  }
  return size;
}

void BroadcastSender::send_segment() {
  bytes_sent_ += broadcast_segment(world_, segment_, std::exchange(filled_, 0));
}

void BroadcastSender::close() {
  if (filled_ > 0) send_segment();
  send_segment();
}

BroadcastReceiver::BroadcastReceiver(const World& world)
    : world_(world), segment_(std::make_shared<BroadcastSegment>(kBroadcastSegmentBytes)) {}

BroadcastReceiver::int_type BroadcastReceiver::underflow() {
  const int size = ended_ ? 0 : broadcast_segment(world_, segment_, 0);
  ended_ = size == 0;
  setg(segment_->data(), segment_->data(), segment_->data() + size);
  return ended_ ? traits_type::eof() : traits_type::to_int_type(segment_->front());
}

void BroadcastReceiver::close() {
  while (!ended_) underflow();
}

}  // namespace mpitrace
