#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/mpi/broadcast.h"
#include "common/mpi/heartbeat.h"
#include "common/mpi/mailbox.h"
#include "common/protocol/renderer.h"
#include "master/report/run_record.h"
#include "master/schedule/schedule.h"

namespace mpitrace {

// The ranks that render, as the master sees them; it may be one itself. A worker's failure is
// thrown here. Whatever happens, stop_workers() and shut_down() must be the last calls.
class WorkerPool {
 public:
  WorkerPool(const World& world, Heartbeat& heartbeat, RendererFactory make_renderer);

  void share(const Scene& scene);

  // Returns when all are ready for that job's blocks. The master is among them if it renders.
  std::vector<RankThreads> prepare(const Batch& batch, std::shared_ptr<const Scene> scene);

  // Lets the master render after all.
  RankThreads start_master_rendering();

  void assign(const BlockAssignment& assignment);

  // A WorkRequest or a FinishedStrip, with its sender.
  std::optional<RoutedMessage> receive();

  // Lets the master render a little. Returns false if it has nothing to render.
  bool work() { return own_renderer_->work(); }

  // The ranks that have been lost since the last call.
  std::vector<int> take_losses();
  bool has_workers() const { return std::ssize(lost_) < world_.size() - 1; }
  bool is_whole() const { return lost_.empty(); }

  // A signal to stop that any rank has had, or 0.
  int stop_signal() const;

  // Tells the workers to stop, and waits for their last words.
  void stop_workers();

  // Lets them exit with that status. If one is frozen, it ends the job instead of returning.
  void shut_down(ExitStatus status);

  // By rank. The caller adds the efforts.
  std::vector<RankRecord>& records() { return records_; }

 private:
  void tell_workers(const Message& message);
  // The next message from a worker, but for those that are dealt with here.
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
  int camera_ = 0;
  int workers_signal_ = 0;
  double ready_cpu_s_ = 0;
};

}  // namespace mpitrace
