#include "worker/worker.h"

#include <optional>

#include "common/base/overloaded.h"
#include "common/base/stop_signals.h"
#include "common/mpi/broadcast.h"
#include "common/mpi/mailbox.h"
#include "common/mpi/shut_down.h"
#include "common/protocol/wire.h"
#include "common/scene/serialization.h"
#include "worker/set_up.h"

namespace mpitrace {
namespace {

// The worker's side of the protocol in messages.h.
class Worker {
 public:
  explicit Worker(const World& world) : world_(world), mailbox_(world), memory_(world) {}

  ExitStatus run(Heartbeat& heartbeat) {
    if (world_.node().leads) receive_scene();
    IdleWait idle;
    while (!exit_) {
      bool progressed = false;
      guarded([&] { progressed = step(); });
      progressed ? idle.reset() : idle.pause();
    }
    shut_down(world_, heartbeat, mailbox_, memory_, exit_->status, exit_->together);
    return exit_->status;
  }

 private:
  // Reports an exception to the master. The worker then has no renderer, and only waits for Stop.
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const std::exception& error) {
      renderer_.reset();
      scene_.reset();
      send({kMasterRank, describe_failure(error)});
    }
  }

  // A leader that dropped out of the broadcast would leave the others waiting for ever. So only the
  // decoding is guarded, and a failure of the receiver itself ends the job.
  void receive_scene() {
    BroadcastReceiver receiver(world_);
    guarded([&] {
      // The stream is empty if the master has no scene to render, as after an error or --check.
      if (!receiver.is_empty()) scene_ = std::make_shared<const Scene>(deserialize_scene(receiver));
    });
    receiver.close();
  }

  bool step() {
    if (received_stop_signal() != 0 && !std::exchange(signal_passed_on_, true)) {
      send({kMasterRank, StopSignal{received_stop_signal()}});
    }
    const std::optional<RawMessage> incoming = mailbox_.poll();
    if (incoming) handle(unpack(incoming->bytes));
    // A master that cannot keep up with the strips must not fill this rank's memory.
    constexpr std::uint64_t kMaxBacklog = std::uint64_t{128} << 20U;
    if (mailbox_.backlog() > kMaxBacklog) return incoming.has_value();
    const bool worked = !incoming && renderer_ && renderer_->work();
    while (std::optional<RoutedMessage> next =
               renderer_ ? renderer_->next_message() : std::nullopt) {
      next->rank == world_.rank() ? handle(next->message) : send(*next);
    }
    return incoming || worked;
  }

  void handle(const Message& message) {
    std::visit(Overloaded{[&](const Batch& batch) { prepare(batch); },
                          [&](const Block& block) {
                            if (renderer_) renderer_->take(block);
                          },
                          [&](const StripPart& part) {
                            if (renderer_) renderer_->take(part);
                          },
                          [&](const Stop&) { stop(); }, [&](const Exit& exit) { exit_ = exit; },
                          [](const auto&) {
                            throw std::logic_error("a worker got the master's message");
                          }},
               message);
  }

  void prepare(const Batch& batch) {
    const Stopwatch clock;
    renderer_.reset();
    const NodeContext node_context{world_, memory_};
    renderer_ = set_up_renderer(batch, batch.is_last ? std::move(scene_) : scene_, &node_context);
    if (!renderer_) return;
    if (ready_cpu_s_ == 0) ready_cpu_s_ = process_cpu_seconds();
    send({kMasterRank, Ready{renderer_->config(), clock.seconds()}});
  }

  void stop() {
    renderer_.reset();
    send({kMasterRank, FinalReport{measure_usage(ready_cpu_s_, mailbox_.bytes_sent())}});
  }

  void send(const RoutedMessage& outgoing) { mailbox_.send(outgoing.rank, pack(outgoing.message)); }

  const World& world_;
  Mailbox mailbox_;
  NodeMemory memory_;
  std::shared_ptr<const Scene> scene_;
  std::unique_ptr<BlockRenderer> renderer_;
  double ready_cpu_s_ = 0;
  bool signal_passed_on_ = false;
  std::optional<Exit> exit_;
};

}  // namespace

ExitStatus run_worker(World& world, Heartbeat& heartbeat) {
  heartbeat.agree_on_timeout();
  world.find_node();
  return Worker(world).run(heartbeat);
}

}  // namespace mpitrace
