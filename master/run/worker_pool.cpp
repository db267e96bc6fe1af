#include "master/run/worker_pool.h"

#include <fmt/format.h>

#include <set>

#include "common/base/stop_signals.h"
#include "common/mpi/shut_down.h"
#include "common/protocol/wire.h"
#include "common/scene/serialization.h"

namespace mpitrace {

WorkerPool::WorkerPool(const World& world, Heartbeat& heartbeat, RendererFactory make_renderer)
    : world_(world),
      heartbeat_(heartbeat),
      make_renderer_(std::move(make_renderer)),
      broadcast_(world),
      mailbox_(world),
      memory_(world),
      records_(world.size()) {
  records_[kMasterRank].config.host = host_name();
}

void WorkerPool::broadcast(const Scene& scene) {
  // A job on one node has no other leader to send the scene to.
  if (world_.size() > world_.node().ranks) serialize_scene(scene, broadcast_);
  broadcast_.close();
}

std::vector<RankThreads> WorkerPool::prepare(const Batch& batch,
                                             std::shared_ptr<const Scene> scene) {
  heartbeat_.tolerate_losses(false);
  batch_id_ = batch.id;
  tell_workers(batch);
  const Stopwatch clock;
  own_renderer_.reset();
  const NodeContext node_context{world_, memory_};
  own_renderer_ = make_renderer_(batch, std::move(scene), &node_context);
  records_[kMasterRank].build_s += clock.seconds();

  IdleWait idle;
  for (int ready = 1; ready < world_.size();) {
    const std::optional<RoutedMessage> incoming = poll_workers();
    incoming ? idle.reset() : idle.pause();
    if (const Ready* news = incoming ? std::get_if<Ready>(&incoming->message) : nullptr) {
      records_[incoming->rank].config = news->config;
      records_[incoming->rank].build_s += news->build_s;
      ++ready;
    }
  }
  heartbeat_.tolerate_losses(true);
  if (ready_cpu_s_ == 0) ready_cpu_s_ = process_cpu_seconds();

  // The master is listed last, so it gets its first block last; it has other work too.
  std::vector<RankThreads> ranks;
  for (int rank = 1; rank < world_.size(); ++rank)
    ranks.push_back({rank, records_[rank].config.threads});
  if (batch.master_renders) ranks.push_back(start_master_rendering());
  return ranks;
}

RankThreads WorkerPool::start_master_rendering() {
  records_[kMasterRank].config = own_renderer_->config();
  return {kMasterRank, records_[kMasterRank].config.threads};
}

void WorkerPool::send(const BlockAssignment& assignment) {
  ++(assignment.block.attempt == 0 ? records_[assignment.rank].blocks
                                   : records_[assignment.rank].reassigned_blocks);
  if (assignment.rank == kMasterRank) return own_renderer_->take(assignment.block);
  mailbox_.send(assignment.rank, pack(assignment.block));
}

std::optional<RoutedMessage> WorkerPool::poll_workers() {
  while (const std::optional<RawMessage> incoming = mailbox_.poll()) {
    Message message = unpack(incoming->bytes);
    if (const auto* failure = std::get_if<Failure>(&message)) {
      const std::string text = fmt::format("rank {}: {}", incoming->sender, failure->message);
      if (failure->status == ExitStatus::kBadInput) throw InputError(text);
      throw std::runtime_error(text);
    }
    if (const auto* signalled = std::get_if<StopSignal>(&message)) {
      workers_signal_ = signalled->number;
    } else if (auto* part = std::get_if<StripPart>(&message)) {
      own_renderer_->take(*part);
    } else {
      return RoutedMessage{incoming->sender, std::move(message)};
    }
  }
  return std::nullopt;
}

std::optional<RoutedMessage> WorkerPool::receive() {
  while (std::optional<RoutedMessage> own = own_renderer_->next_message()) {
    auto* part = std::get_if<StripPart>(&own->message);
    if (part == nullptr) return own;
    own->rank == kMasterRank ? own_renderer_->take(*part)
                             : mailbox_.send(own->rank, pack(own->message));
  }
  while (std::optional<RoutedMessage> incoming = poll_workers()) {
    const auto is_current = [&](const auto& news) {
      if constexpr (requires { news.batch; }) return news.batch == batch_id_;
      return false;
    };
    if (std::visit(is_current, incoming->message)) return incoming;
  }
  return std::nullopt;
}

std::vector<int> WorkerPool::take_losses() {
  std::vector<LostRank> lost = heartbeat_.lost();
  std::vector<int> news;
  if (lost == lost_) return news;
  for (const LostRank& rank : lost) {
    if (std::ranges::count(lost_, rank.rank, &LostRank::rank) == 0) news.push_back(rank.rank);
  }
  lost_ = std::move(lost);
  return news;
}

int WorkerPool::stop_signal() const {
  return workers_signal_ != 0 ? workers_signal_ : received_stop_signal();
}

void WorkerPool::stop_workers() {
  own_renderer_.reset();
  // If no scene was sent, the other leaders are still waiting in the broadcast.
  broadcast_.close();
  heartbeat_.tolerate_losses(true);
  records_[kMasterRank].usage =
      measure_usage(ready_cpu_s_, mailbox_.bytes_sent() + broadcast_.bytes_sent());
  tell_workers(Stop{});

  std::set<int> awaited;
  for (int rank = 1; rank < world_.size(); ++rank) awaited.insert(rank);
  const auto is_lost = [&](int rank) {
    return std::ranges::count(lost_, rank, &LostRank::rank) > 0;
  };
  Stopwatch since_loss;
  for (IdleWait idle; !std::ranges::all_of(awaited, is_lost); take_losses()) {
    // A live rank may be waiting for a lost one, in a collective call of the set-up.
    constexpr double kLongestWaitAfterALoss = 5;
    if (has_all_workers()) since_loss = {};
    if (since_loss.seconds() > kLongestWaitAfterALoss) {
      has_stuck_workers_ = true;
      break;
    }
    const std::optional<RawMessage> incoming = mailbox_.poll();
    incoming ? idle.reset() : idle.pause();
    if (!incoming) continue;
    const Message message = unpack(incoming->bytes);
    if (const auto* report = std::get_if<FinalReport>(&message)) {
      records_[incoming->sender].usage = report->usage;
      awaited.erase(incoming->sender);
    }
  }
  for (const LostRank& rank : lost_) records_[rank.rank].lost = true;
}

void WorkerPool::shut_down(ExitStatus status) {
  // MPI_Finalize would wait for a rank that it does not know to be dead.
  if (has_stuck_workers_ || world_.must_end_by_abort() ||
      !std::ranges::all_of(lost_, &LostRank::dead))
    world_.abort(status);
  tell_workers(Exit{status, has_all_workers()});
  mpitrace::shut_down(world_, heartbeat_, mailbox_, memory_, status, has_all_workers());
}

void WorkerPool::tell_workers(const Message& message) {
  const std::string bytes = pack(message);
  for (int rank = 1; rank < world_.size(); ++rank) mailbox_.send(rank, bytes);
}

}  // namespace mpitrace
