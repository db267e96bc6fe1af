#include "common/mpi/mailbox.h"

#include <mpi.h>

#include <algorithm>
#include <vector>

#include "common/base/process.h"
#include "common/base/time.h"

namespace mpitrace {
namespace {

constexpr int kTag = 1;

}  // namespace

struct Mailbox::Transfer {
  int peer = 0;
  std::string bytes;
  MPI_Request request = MPI_REQUEST_NULL;

  bool is_complete() {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }
};

Mailbox::Mailbox() = default;
Mailbox::~Mailbox() = default;

void Mailbox::send(int rank, std::string bytes) {
  bytes_sent_ += bytes.size();
  Transfer& transfer = outgoing_.emplace_back(Transfer{rank, std::move(bytes)});
  MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE, rank, kTag,
            MPI_COMM_WORLD, &transfer.request);
}

void Mailbox::start_receives() {
  while (true) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &found, &status);
    if (found == 0) return;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Transfer& transfer =
        incoming_.emplace_back(Transfer{status.MPI_SOURCE, std::string(size, '\0')});
    MPI_Irecv(transfer.bytes.data(), size, MPI_BYTE, transfer.peer, kTag, MPI_COMM_WORLD,
              &transfer.request);
  }
}

void Mailbox::finish_sends() {
  outgoing_.remove_if([](Transfer& transfer) { return transfer.is_complete(); });
}

std::optional<Letter> Mailbox::poll() {
  finish_sends();
  start_receives();
  std::vector<int> still_arriving;
  for (auto transfer = incoming_.begin(); transfer != incoming_.end(); ++transfer) {
    if (std::ranges::count(still_arriving, transfer->peer) > 0) continue;
    if (transfer->is_complete()) {
      Letter letter{transfer->peer, std::move(transfer->bytes)};
      incoming_.erase(transfer);
      return letter;
    }
    still_arriving.push_back(transfer->peer);
  }
  return std::nullopt;
}

void Mailbox::flush() {
  IdleWait idle;
  for (finish_sends(); !outgoing_.empty(); finish_sends()) idle.pause();
}

Usage Mailbox::usage() const { return {process_cpu_seconds(), bytes_sent_, peak_resident_bytes()}; }

}  // namespace mpitrace
