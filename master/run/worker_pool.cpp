#include "master/run/worker_pool.h"

#include <fmt/format.h>

#include "common/base/stop_signals.h"
#include "common/mpi/broadcast.h"
#include "common/protocol/rank_state.h"
#include "common/protocol/wire.h"
#include "common/scene/serialization.h"

namespace mpitrace {

WorkerPool::WorkerPool(Rank& rank, std::vector<int> workers, RendererFactory make_renderer,
                       std::unique_ptr<BlockRenderer> renderer)
    : rank_(rank),
      self_(rank.world.rank()),
      workers_(std::move(workers)),
      make_renderer_(std::move(make_renderer)),
      own_renderer_(std::move(renderer)) {
  std::ranges::sort(workers_);
}

void WorkerPool::add_relay(const Team& team, bool leader_renders) {
  members_[team[0].rank].assign(team.begin() + (leader_renders ? 0 : 1), team.end());
  for (const RankThreads& member : std::span(team).subspan(1)) relayed_.insert(member.rank);
}

std::vector<RankThreads> WorkerPool::members_of(int rank) const {
  const auto found = members_.find(rank);
  return found == members_.end() ? std::vector<RankThreads>() : found->second;
}

void WorkerPool::announce(const Batch& batch, const Scene* scene) {
  // The sender allocates before any rank waits for it.
  std::optional<BroadcastSender> sender;
  if (batch.source == SceneSource::kBroadcast && rank_.world.group().spans_nodes())
    sender.emplace(rank_.world);
  const std::string bytes = pack(batch);
  for (const int worker : workers_) {
    if (!lost_.contains(worker)) rank_.mailbox.send(worker, bytes);
  }
  if (!sender) return;
  serialize_scene(*scene, *sender);
  sender->close();
  rank_.bytes_broadcast += sender->bytes_sent();
}

std::vector<RankThreads> WorkerPool::prepare(Batch& batch, std::unique_ptr<Scene> scene,
                                             const Stopwatch& clock) {
  rank_.heartbeat.tolerate_losses(tolerates_losses_);
  batch.id = ++batch_id_;
  batch.writer = self_;
  const bool is_built = batch.source == SceneSource::kBuilt;
  const double start_s = clock.seconds();
  announce(batch, scene.get());
  const double sent_s = clock.seconds();
  record_.note_phase(&Phases::broadcast_s, start_s, sent_s);

  if (is_built) {
    own_renderer_ = own_renderer_->renderer_for(batch);
  } else {
    const NodeContext node_context{rank_.world, rank_.memory};
    own_renderer_ =
        make_renderer_(batch, std::move(scene), std::move(own_renderer_), &node_context);
  }
  record_.ranks[self_].build_s += clock.seconds() - sent_s;
  std::vector<RankThreads> ready = await_workers(is_built);
  rank_.heartbeat.tolerate_losses(true);
  note_ready_to_trace(rank_);
  record_.note_phase(&Phases::build_s, sent_s, clock.seconds());
  return ready;
}

std::vector<RankThreads> WorkerPool::await_workers(bool may_lose_some) {
  std::map<int, int> threads;
  std::set<int> awaited(workers_.begin(), workers_.end());
  for (IdleWait idle; !awaited.empty();) {
    const std::optional<RoutedMessage> incoming = poll_workers();
    const Ready* news = incoming ? std::get_if<Ready>(&incoming->message) : nullptr;
    if (news != nullptr && news->batch == batch_id_ && awaited.erase(incoming->rank) > 0) {
      RankRecord& record = record_.ranks[incoming->rank];
      record.config = news->config;
      record.build_s += news->build_s;
      threads[incoming->rank] = news->config.threads;
    }
    if (incoming) {
      idle.reset();
      continue;
    }
    rank_.world.while_waiting();
    if (may_lose_some) {
      // A rank that was lost when the batch was sent has not got it.
      for (const int lost : lost_) awaited.erase(lost);
      take_losses();
    }
    idle.pause();
  }
  std::vector<RankThreads> ready;
  for (const auto& [rank, count] : threads) {
    if (relayed_.contains(rank) || lost_.contains(rank)) continue;
    const std::vector<RankThreads> members = members_of(rank);
    ready.push_back({rank, members.empty() ? count : threads_of(members)});
    if (!members.empty() && members[0].rank != rank) record_.ranks[rank].config.threads = 0;
  }
  return ready;
}

RankThreads WorkerPool::start_master_rendering() {
  const RankConfig& config = record_.ranks[self_].config = own_renderer_->config();
  return {self_, config.threads};
}

void WorkerPool::send(const BlockAssignment& assignment) {
  Block block = assignment.block;
  block.batch = batch_id_;
  block.dealer = self_;
  // The ranks that get the parts of a leader's block count those themselves.
  if (!members_.contains(assignment.rank)) {
    RankRecord& record = record_.ranks[assignment.rank];
    ++(block.attempt == 0 ? record.blocks : record.reassigned_blocks);
  }
  if (assignment.rank == self_) return own_renderer_->take(block);
  rank_.mailbox.send(assignment.rank, pack(block));
}

std::optional<RoutedMessage> WorkerPool::poll_workers() {
  while (const std::optional<RawMessage> incoming = rank_.mailbox.poll()) {
    Message message = unpack(incoming->bytes);
    if (const auto* failed = std::get_if<BatchFailure>(&message)) {
      if (failed->batch != batch_id_) continue;
      const auto& [status, cause] = failed->failure;
      throw_failure({status, fmt::format("rank {}: {}", incoming->sender, cause)});
    }
    if (const auto* signalled = std::get_if<StopSignal>(&message)) {
      rank_.peers_signal = signalled->number;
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
    own->rank == self_ ? own_renderer_->take(*part)
                       : rank_.mailbox.send(own->rank, pack(own->message));
  }
  while (std::optional<RoutedMessage> incoming = poll_workers()) {
    const auto* request = std::get_if<WorkRequest>(&incoming->message);
    const auto* finished = std::get_if<FinishedStrip>(&incoming->message);
    if ((request != nullptr && request->batch == batch_id_) ||
        (finished != nullptr && finished->batch == batch_id_))
      return incoming;
  }
  return std::nullopt;
}

void WorkerPool::drain() {
  while (const std::optional<RawMessage> incoming = rank_.mailbox.poll()) {
    const Message message = unpack(incoming->bytes);
    if (const auto* signalled = std::get_if<StopSignal>(&message))
      rank_.peers_signal = signalled->number;
  }
}

std::vector<int> WorkerPool::take_losses() {
  std::set<int> lost;
  std::vector<int> news;
  for (const LostRank& each : rank_.heartbeat.lost()) {
    if (!std::ranges::binary_search(workers_, each.rank)) continue;
    lost.insert(each.rank);
    if (!lost_.contains(each.rank)) news.push_back(each.rank);
  }
  lost_ = std::move(lost);
  return news;
}

void WorkerPool::go_alone() {
  workers_.clear();
  lost_.clear();
  rank_.world.leave_group();
}

int WorkerPool::stop_signal() const {
  return rank_.peers_signal != 0 ? rank_.peers_signal : received_stop_signal();
}

}  // namespace mpitrace
