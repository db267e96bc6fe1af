#pragma once

#include <cstddef>
#include <cstdint>
#include <streambuf>

#include "common/base/uninitialized_vector.h"
#include "common/mpi/world.h"

// These stream buffers broadcast any number of bytes from the first rank of a set-up group that
// spans nodes to the ranks that build on the other nodes. The bytes go in segments, since MPI
// counts in `int`, and so that no rank holds them all. Each side allocates only when it is
// constructed, and must call close() unless a rank is lost.
namespace mpitrace {

using BroadcastSegment = UninitializedVector<char>;

class BroadcastSender : public std::streambuf {
 public:
  explicit BroadcastSender(const World& world);

  void close();

  std::uint64_t bytes_sent() const { return bytes_sent_; }

 private:
  std::streamsize xsputn(const char* data, std::streamsize size) override;
  void send_segment();

  const World& world_;
  std::shared_ptr<BroadcastSegment> segment_;
  std::size_t filled_ = 0;
  std::uint64_t bytes_sent_ = 0;
};

class BroadcastReceiver : public std::streambuf {
 public:
  explicit BroadcastReceiver(const World& world);

  // Discards the rest of the stream.
  void close();

 private:
  int_type underflow() override;

  const World& world_;
  std::shared_ptr<BroadcastSegment> segment_;
  bool ended_ = false;
};

}  // namespace mpitrace
