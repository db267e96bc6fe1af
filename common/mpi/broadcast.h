#pragma once

#include <cstddef>
#include <cstdint>
#include <streambuf>

#include "common/base/uninitialized_vector.h"
#include "common/mpi/world.h"

// These stream buffers broadcast any number of bytes from the master to the other nodes' leaders.
// The bytes go in segments, since MPI counts in `int`, and so that no rank holds them all. The
// master makes one sender, and every other leader one receiver; each must call close() whatever
// happens.
namespace mpitrace {

class BroadcastSender : public std::streambuf {
 public:
  static constexpr std::size_t kSegmentBytes = std::size_t{4} << 20U;

  explicit BroadcastSender(const World& world) : world_(world) {}

  // Ends the stream. Further calls do nothing.
  void close();

  std::uint64_t bytes_sent() const { return bytes_sent_; }

 private:
  std::streamsize xsputn(const char* data, std::streamsize size) override;
  void send_segment();

  const World& world_;
  std::vector<char> segment_;
  std::uint64_t bytes_sent_ = 0;
  bool closed_ = false;
};

class BroadcastReceiver : public std::streambuf {
 public:
  // The buffer is allocated here, so that close() can drain the stream even when memory has run
  // out.
  explicit BroadcastReceiver(const World& world)
      : world_(world), segment_(BroadcastSender::kSegmentBytes) {}

  // Waits for the first segment.
  bool is_empty() { return sgetc() == traits_type::eof(); }

  // Discards the rest of the stream.
  void close();

 private:
  int_type underflow() override;

  const World& world_;
  UninitializedVector<char> segment_;
  bool ended_ = false;
};

}  // namespace mpitrace
