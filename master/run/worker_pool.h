#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/mpi/broadcast.h"
#include "common/mpi/heartbeat.h"
#include "common/mpi/mailbox.h"
#include "common/protocol/renderer.h"
#include "master/report/run_record.h"
#include "master/run/transport.h"

namespace mpitrace {

// The master's side of the protocol in messages.h. A worker's failure is thrown from the call that
// receives it. Whatever happens, stop_workers() and shut_down() must be the last calls.
class WorkerPool final : public Transport {
 public:
  WorkerPool(const World& world, Heartbeat& heartbeat, RendererFactory make_renderer);

  // Sends the scene to the leaders of the other nodes.
  void broadcast(const Scene& scene);

  // Has every node build the scene for that batch, and returns the ranks that are ready for blocks.
  std::vector<RankThreads> prepare(const Batch& batch, std::shared_ptr<const Scene> scene);

  void send(const BlockAssignment& assignment) override;
  std::optional<RoutedMessage> receive() override;
  bool render_on_master() override { return own_renderer_->work(); }
  RankThreads start_master_rendering() override;
  std::vector<int> take_losses() override;
  bool has_workers() const override { return std::ssize(lost_) < world_.size() - 1; }
  int stop_signal() const override;

  bool has_all_workers() const { return lost_.empty(); }

  // Tells the workers to stop, and waits for their final reports.
  void stop_workers();

  // Lets the workers exit with that status. If one is frozen, it aborts the job and never returns.
  void shut_down(ExitStatus status);

  // Returns a record for each rank, complete but for its WorkStats, which arrive with the strips.
  const std::vector<RankRecord>& records() const { return records_; }

 private:
  void tell_workers(const Message& message);
  // Handles failures, stop signals and strip parts, and returns the next message of another kind.
  std::optional<RoutedMessage> poll_workers();

  const World& world_;
  Heartbeat& heartbeat_;
  RendererFactory make_renderer_;
  BroadcastSender broadcast_;
  Mailbox mailbox_;
  NodeMemory memory_;
  std::unique_ptr<BlockRenderer> own_renderer_;
  std::vector<RankRecord> records_;
  std::vector<LostRank> lost_;
  bool has_stuck_workers_ = false;
  int batch_id_ = 0;
  int workers_signal_ = 0;
  double ready_cpu_s_ = 0;
};

}  // namespace mpitrace
