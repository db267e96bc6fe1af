#include "common/mpi/mailbox.h"

#include <cstring>

#include "common/mpi/calls.h"

// Each message starts with a small header, which a pre-posted receive takes at once. A header
// ends with the message's size. A short message lies in the header, before that size; a long one
// follows separately, as a body. Probing for messages instead would search a long queue,
// so that is done only under kProbesForHeaders.
namespace mpitrace {
namespace {

using Count = std::uint32_t;
constexpr std::size_t kHeaderBytes = 256;
// MPICH 5.0 over UCX never completes a receive from any source if a message from another node is
// already waiting for it. So with MPICH and its kin, a receive is posted only after a probe.
#ifdef MPICH
constexpr bool kProbesForHeaders = true;
#else
constexpr bool kProbesForHeaders = false;
#endif
constexpr std::size_t kPostedReceives = kProbesForHeaders ? 1 : 32;
// No further receive is posted while bodies of this many bytes are arriving. A body stops counting
// after kStalledAfter seconds, so that frozen ranks cannot use up the allowance.
constexpr std::size_t kMaxBytesArriving = std::size_t{48} << 20U;
constexpr double kStalledAfter = 2;

}  // namespace

struct Mailbox::Transfer {
  int peer = 0;
  std::string bytes;
  MPI_Request request = MPI_REQUEST_NULL;
  // Only an incoming body uses these: its size, and the time at which its receive was posted.
  Count size = 0;
  double started = 0;
};

Mailbox::Mailbox(const World& world, int number)
    : world_(world), header_tag_(kFirstMailboxTag + 2 * number), body_tag_(header_tag_ + 1) {
  if (world.size() == 1) return;
  const std::scoped_lock lock(world.mpi().mutex);
  headers_.resize(kPostedReceives);
  for (Transfer& slot : headers_) post_receive(slot);
}

Mailbox::~Mailbox() = default;

void Mailbox::send(int rank, std::string bytes) {
  const std::scoped_lock lock(world_.mpi().mutex);
  bytes_sent_ += bytes.size();
  const auto size = static_cast<Count>(bytes.size());
  const bool fits = size + sizeof size <= kHeaderBytes;
  std::string header = fits ? bytes : "";
  start_send(rank, header_tag_, header.append(reinterpret_cast<const char*>(&size), sizeof size));
  if (!fits) start_send(rank, body_tag_, std::move(bytes));
}

void Mailbox::start_send(int rank, int tag, std::string bytes) {
  Transfer& transfer = outgoing_.emplace_back(Transfer{rank, std::move(bytes)});
  // The exchange of Stop, FinalReport and Exit shows that the messages between master and worker
  // have been received. Between workers, only a synchronous send tells that a message has been
  // matched.
  const bool between_workers = rank != kMasterRank && world_.rank() != kMasterRank;
  const auto start = between_workers && tag == header_tag_ ? MPI_Issend : MPI_Isend;
  const int code = start(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE,
                         rank, tag, MPI_COMM_WORLD, &transfer.request);
  if (code != MPI_SUCCESS) transfer.request = MPI_REQUEST_NULL;
  backlog_ += transfer.bytes.size();
}

void Mailbox::post_receive(Transfer& slot) const {
  slot.bytes.resize(kHeaderBytes);
  if constexpr (kProbesForHeaders) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    succeeded(MPI_Improbe(MPI_ANY_SOURCE, header_tag_, MPI_COMM_WORLD, &found, &message,
                          MPI_STATUS_IGNORE));
    if (found != 0)
      succeeded(MPI_Imrecv(slot.bytes.data(), kHeaderBytes, MPI_BYTE, &message, &slot.request));
  } else {
    succeeded(MPI_Irecv(slot.bytes.data(), kHeaderBytes, MPI_BYTE, MPI_ANY_SOURCE, header_tag_,
                        MPI_COMM_WORLD, &slot.request));
  }
}

// Receives are matched in the order in which they were posted, so only the oldest is tested.
std::optional<RawMessage> Mailbox::take_header() {
  while (true) {
    Transfer& slot = headers_[next_header_];
    if (kProbesForHeaders && slot.request == MPI_REQUEST_NULL) post_receive(slot);
    if (kProbesForHeaders && slot.request == MPI_REQUEST_NULL) return std::nullopt;
    int done = 0;
    MPI_Status status{};
    succeeded(MPI_Test(&slot.request, &done, &status));
    if (done == 0 && slot.request != MPI_REQUEST_NULL) return std::nullopt;
    // After a rank's death, Open MPI 5 returns that error again for this receive, although the
    // message is intact.
    if (slot.request != MPI_REQUEST_NULL) MPI_Request_free(&slot.request);
    std::optional<RawMessage> message;
    int length = 0;
    if (done != 0) MPI_Get_count(&status, MPI_BYTE, &length);
    if (length > 0) {
      Count size = 0;
      std::memcpy(&size, &slot.bytes[length - sizeof size], sizeof size);
      if (size + sizeof size <= kHeaderBytes) {
        message = {status.MPI_SOURCE, slot.bytes.substr(0, size)};
      } else {
        bodies_.push_back({status.MPI_SOURCE, {}, MPI_REQUEST_NULL, size});
      }
    }
    post_receive(slot);
    next_header_ = (next_header_ + 1) % headers_.size();
    // A length of 0 means that the receive failed. After a long message's header, the loop goes
    // on.
    if (message || length == 0) return message;
  }
}

std::optional<RawMessage> Mailbox::advance_bodies() {
  if (bodies_.empty()) return std::nullopt;
  const double now = read_clock();
  std::size_t arriving = 0;
  for (auto body = bodies_.begin(); body != bodies_.end() && arriving < kMaxBytesArriving;) {
    int code = MPI_SUCCESS;
    // A body has no buffer until its receive is posted.
    if (body->bytes.empty()) {
      body->bytes.resize(body->size);
      body->started = now;
      code = MPI_Irecv(body->bytes.data(), static_cast<int>(body->size), MPI_BYTE, body->peer,
                       body_tag_, MPI_COMM_WORLD, &body->request);
    }
    int done = 0;
    if (code == MPI_SUCCESS) code = MPI_Test(&body->request, &done, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS) {
      body = bodies_.erase(body);
    } else if (done != 0) {
      RawMessage message{body->peer, std::move(body->bytes)};
      bodies_.erase(body);
      return message;
    } else {
      if (now - body->started < kStalledAfter) arriving += body->size;
      ++body;
    }
  }
  return std::nullopt;
}

std::optional<RawMessage> Mailbox::poll() {
  if (headers_.empty()) return std::nullopt;
  const std::scoped_lock lock(world_.mpi().mutex);
  // A send that is still in flight moves to the back, so that a poll takes the same time however
  // many there are.
  while (!outgoing_.empty() && is_complete(outgoing_.front().request)) {
    backlog_ -= outgoing_.front().bytes.size();
    outgoing_.pop_front();
  }
  if (!outgoing_.empty()) outgoing_.splice(outgoing_.end(), outgoing_, outgoing_.begin());
  std::optional<RawMessage> message = take_header();
  return message ? message : advance_bodies();
}

void Mailbox::close() {
  const std::scoped_lock lock(world_.mpi().mutex);
  for (Transfer& slot : headers_) {
    if (slot.request != MPI_REQUEST_NULL) MPI_Cancel(&slot.request);
    MPI_Wait(&slot.request, MPI_STATUS_IGNORE);
  }
  outgoing_.splice(outgoing_.end(), bodies_);
  world_.mpi().abandoned.push_back(std::make_shared<std::list<Transfer>>(std::move(outgoing_)));
}

}  // namespace mpitrace
