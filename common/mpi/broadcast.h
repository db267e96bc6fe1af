#pragma once

#include <cstddef>
#include <cstdint>
#include <streambuf>
#include <vector>

// A stream of any length from the master to all other ranks. It goes in chunks, since MPI counts
// in `int`, and so that no rank holds the whole of it. The master makes one sender, and every
// other rank one receiver; each must call close() whatever else happens.
namespace mpitrace {

class BroadcastSender : public std::streambuf {
 public:
  static constexpr std::size_t kDefaultChunkBytes = std::size_t{4} << 20U;

  explicit BroadcastSender(std::size_t chunk_bytes = kDefaultChunkBytes)
      : chunk_bytes_(chunk_bytes) {}

  // Ends the stream, once.
  void close();

  std::uint64_t bytes_sent() const { return bytes_sent_; }

 private:
  std::streamsize xsputn(const char* data, std::streamsize size) override;
  void send_chunk();

  std::size_t chunk_bytes_;
  std::vector<char> chunk_;
  std::uint64_t bytes_sent_ = 0;
  bool closed_ = false;
};

class BroadcastReceiver : public std::streambuf {
 public:
  // Its buffer is taken now, so that it can still drain the stream when memory has run out.
  BroadcastReceiver() : chunk_(BroadcastSender::kDefaultChunkBytes) {}

  // Waits for the first chunk.
  bool is_empty() { return sgetc() == traits_type::eof(); }

  // Discards the rest of the stream.
  void close();

 private:
  int_type underflow() override;

  std::vector<char> chunk_;
  bool ended_ = false;
};

}  // namespace mpitrace
