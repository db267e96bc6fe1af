#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>

#include "common/protocol/timings.h"

namespace mpitrace {

struct Letter {
  int sender = 0;
  std::string bytes;
};

// Messages between ranks, each under 2 GiB. Only flush() ever waits for another rank.
class Mailbox {
 public:
  Mailbox();
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  void send(int rank, std::string bytes);

  // Moves sends along, and returns a message that has fully arrived. One rank's messages come in
  // the order in which it sent them.
  std::optional<Letter> poll();

  // Returns when all that was sent has left.
  void flush();

  // What this process has used so far.
  Usage usage() const;

 private:
  struct Transfer;

  void start_receives();
  void finish_sends();

  // MPI holds pointers into these, so they must not move.
  std::list<Transfer> outgoing_;
  std::list<Transfer> incoming_;
  std::uint64_t bytes_sent_ = 0;
};

}  // namespace mpitrace
