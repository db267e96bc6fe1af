#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "common/mpi/world.h"

namespace mpitrace {

struct RawMessage {
  int sender = 0;
  std::string bytes;
};

// Sends and receives messages between ranks, each under 2 GiB. A short message may overtake a long
// one. No call waits for another rank, and a message to or from a dead rank is dropped.
class Mailbox {
 public:
  // A mailbox exchanges messages with those of the same `number` on other ranks.
  Mailbox(const World& world, int number);
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  void send(int rank, std::string bytes);

  // Makes progress on sends, and returns a message that has fully arrived.
  std::optional<RawMessage> poll();

  bool is_sending() const { return !outgoing_.empty(); }
  bool is_receiving() const { return !bodies_.empty(); }
  // Cancels the receives, and abandons any transfer that is in flight.
  void close();

  std::uint64_t bytes_sent() const { return bytes_sent_; }
  // Returns the bytes of the sends that are not yet complete.
  std::uint64_t backlog() const { return backlog_; }

 private:
  struct Transfer;

  void start_send(int rank, int tag, std::string bytes);
  void post_receive(Transfer& slot) const;
  std::optional<RawMessage> take_header();
  std::optional<RawMessage> advance_bodies();

  const World& world_;
  const int header_tag_;
  const int body_tag_;
  // A message starts with a small header, which holds all of a short message; a long one's bytes
  // follow as a body. MPI holds pointers into these transfers, so they must not move.
  std::vector<Transfer> headers_;
  std::list<Transfer> bodies_;
  std::list<Transfer> outgoing_;
  std::size_t next_header_ = 0;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t backlog_ = 0;
};

}  // namespace mpitrace
