#include "worker/worker.h"

#include <optional>

#include "common/base/overloaded.h"
#include "common/base/stop_signals.h"
#include "common/mpi/broadcast.h"
#include "common/protocol/rank_state.h"
#include "common/protocol/wire.h"
#include "common/scene/serialization.h"
#include "worker/block_relay.h"
#include "worker/set_up.h"

namespace mpitrace {
namespace {

// The worker's side of the protocol in messages.h.
class Worker {
 public:
  Worker(World& world, Heartbeat& heartbeat, const FurtherRoles& roles)
      : world_(world), rank_(world, heartbeat), roles_(roles) {}

  ExitStatus run() {
    IdleWait idle;
    while (!exit_) {
      bool progressed = false;
      guarded([&] { progressed = step(); });
      // These are not guarded: a rank that dropped out of a collective call, or left its team
      // without a leader, would leave the others waiting for ever.
      if (joining_) join(*std::exchange(joining_, std::nullopt));
      if (packing_) roles_.pack(world_, *std::exchange(packing_, std::nullopt));
      if (std::exchange(is_preparing_, false)) prepare();
      progressed ? idle.reset() : idle.pause();
    }
    rank_.shut_down(exit_->status, exit_->together);
    return exit_->status;
  }

 private:
  // Reports an exception to the batch's writer. The worker then has no renderer until the next one.
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const RankLost&) {
      // The heartbeat tells the writer, and names the rank.
      renderer_.reset();
    } catch (const std::exception& error) {
      renderer_.reset();
      scene_.reset();
      send({batch_.writer, BatchFailure{batch_.id, describe_failure(error)}});
    }
  }

  bool step() {
    if (received_stop_signal() != 0 && !std::exchange(signal_passed_on_, true))
      send({signal_recipient_, StopSignal{received_stop_signal()}});
    const std::optional<RawMessage> incoming = rank_.mailbox.poll();
    if (incoming) handle(incoming->sender, unpack(incoming->bytes));
    send_all(relay_);
    // A master that cannot keep up with the strips must not fill this rank's memory.
    constexpr std::uint64_t kMaxBacklog = std::uint64_t{128} << 20U;
    if (rank_.mailbox.backlog() > kMaxBacklog) return incoming.has_value();
    const bool worked = !incoming && renderer_ && renderer_->work();
    send_all(renderer_);
    return incoming || worked;
  }

  template <class Source>
  void send_all(Source& source) {
    while (std::optional<RoutedMessage> next = source ? source->next_message() : std::nullopt)
      next->rank == world_.rank() ? handle(next->rank, next->message) : send(*next);
  }

  void handle(int sender, const Message& message) {
    std::visit(
        Overloaded{[&](const Probe& probe) {
                     send({sender, answer_probe(probe, world_)});
                   },
                   [&](const JoinTeam& team) { joining_ = team; },
                   [&](const JoinPacking& packing) { packing_ = packing; },
                   [&](const Batch& batch) {
                     batch_ = batch;
                     is_preparing_ = true;
                   },
                   [&](const Block& block) { take(block); },
                   [&](const WorkRequest& request) {
                     if (relay_) relay_->take(sender, request);
                   },
                   [&](const StripPart& part) {
                     if (renderer_) renderer_->take(part);
                   },
                   [&](const Stop&) { stop(); }, [&](const Exit& exit) { exit_ = exit; },
                   // A leader that has been dismissed may still get its members' last messages.
                   [](const auto&) {}},
        message);
  }

  void take(const Block& block) {
    if (block.batch != batch_.id) return;
    if (relay_ && block.dealer == kMasterRank) return relay_->take(block);
    if (block.dealer != batch_.writer) ++relayed_blocks_;
    if (renderer_) renderer_->take(block);
  }

  void join(const JoinTeam& team) {
    join_team(rank_, team);
    send({kMasterRank, Joined{}});
    const bool leads = team.leader == world_.rank();
    if (team.work == TeamWork::kBlocks) {
      if (leads)
        relayed_to_.assign(team.ranks.begin() + (team.leader_renders ? 0 : 1), team.ranks.end());
      return start_relay();
    }
    if (leads) return roles_.lead_team(rank_, team, std::move(renderer_));
    signal_recipient_ = team.leader;
    signal_passed_on_ = false;
  }

  void start_relay() {
    if (!relayed_to_.empty()) relay_.emplace(batch_, world_.rank(), relayed_to_);
  }

  void prepare() {
    const Stopwatch clock;
    if (batch_.source == SceneSource::kBroadcast) {
      renderer_.reset();
      scene_.reset();
      if (world_.group().builds && !receive_scene()) return;
    }
    guarded([&] {
      const NodeContext node_context{world_, rank_.memory};
      if (batch_.source != SceneSource::kBuilt) {
        renderer_ = set_up_renderer(batch_, std::move(scene_), std::move(renderer_), &node_context);
      } else if (renderer_) {
        renderer_ = renderer_->renderer_for(batch_);
      }
      if (!renderer_) return;
      start_relay();
      note_ready_to_trace(rank_);
      send({batch_.writer, Ready{batch_.id, renderer_->config(), clock.seconds()}});
    });
  }

  // Returns false if a rank is lost. Only the decoding is guarded, and a failure of the receiver
  // itself ends the job.
  bool receive_scene() try {
    BroadcastReceiver receiver(world_);
    guarded([&] { scene_ = std::make_unique<Scene>(deserialize_scene(receiver)); });
    receiver.close();
    return true;
  } catch (const RankLost&) {
    return false;
  }

  void stop() {
    renderer_.reset();
    relay_.reset();
    send({kMasterRank, FinalReport{rank_host_name(), measure_usage(rank_), relayed_blocks_}});
  }

  void send(const RoutedMessage& outgoing) {
    rank_.mailbox.send(outgoing.rank, pack(outgoing.message));
  }

  World& world_;
  Rank rank_;
  const FurtherRoles& roles_;
  std::optional<JoinTeam> joining_;
  std::optional<JoinPacking> packing_;
  Batch batch_;
  bool is_preparing_ = false;
  std::unique_ptr<Scene> scene_;
  std::unique_ptr<BlockRenderer> renderer_;
  // Only the leader of a team that is dealt blocks has these two.
  std::vector<RankThreads> relayed_to_;
  std::optional<BlockRelay> relay_;
  std::uint64_t relayed_blocks_ = 0;
  int signal_recipient_ = kMasterRank;
  bool signal_passed_on_ = false;
  std::optional<Exit> exit_;
};

}  // namespace

ExitStatus run_worker(World& world, Heartbeat& heartbeat, const FurtherRoles& roles) {
  heartbeat.agree_on_timeout();
  world.find_node();
  return Worker(world, heartbeat, roles).run();
}

}  // namespace mpitrace
