#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "common/mpi/rank.h"
#include "common/protocol/renderer.h"
#include "master/report/work_record.h"
#include "master/run/transport.h"

namespace mpitrace {

// The master's side of each batch in messages.h, for the whole job or for one team. A worker's
// failure is thrown from the call that receives it.
class WorkerPool final : public Transport {
 public:
  // `workers` are the ranks beside this one. `renderer` holds a scene that they have built, if any.
  WorkerPool(Rank& rank, std::vector<int> workers, RendererFactory make_renderer,
             std::unique_ptr<BlockRenderer> renderer = nullptr);

  int size() const { return static_cast<int>(workers_.size()) + 1; }

  // Says that the team's leader deals the master's blocks on to these of its ranks.
  void add_relay(const Team& team, bool leader_renders);

  // From now on, a rank that is lost during a set-up does not end the job.
  void tolerate_losses_in_set_up() { tolerates_losses_ = true; }

  // Sends the batch, after setting its id and writer, and the scene if its source is kBroadcast.
  // Returns the workers that are ready for blocks. Times are taken from `clock`.
  std::vector<RankThreads> prepare(Batch& batch, std::unique_ptr<Scene> scene,
                                   const Stopwatch& clock);

  void send(const BlockAssignment& assignment) override;
  std::optional<RoutedMessage> receive() override;
  bool render_on_master() override { return own_renderer_->work(); }
  RankThreads start_master_rendering() override;
  std::vector<RankThreads> members_of(int rank) const override;
  std::vector<int> take_losses() override;
  bool has_workers() const override { return lost_.size() < workers_.size(); }
  int stop_signal() const override;

  // This is as of the last take_losses().
  bool has_all_workers() const { return lost_.empty(); }
  // Takes note of stop signals while no batch is under way, and drops all other messages.
  void drain();
  // Goes on without the workers.
  void go_alone();

  std::unique_ptr<BlockRenderer> take_renderer() { return std::move(own_renderer_); }
  // The pool and its users add their measurements to this.
  WorkRecord& record() { return record_; }

 private:
  void announce(const Batch& batch, const Scene* scene);
  std::vector<RankThreads> await_workers(bool may_lose_some);
  // Handles failures, stop signals and strip parts, and returns the next message of another kind.
  std::optional<RoutedMessage> poll_workers();

  Rank& rank_;
  const int self_;
  std::vector<int> workers_;
  RendererFactory make_renderer_;
  std::unique_ptr<BlockRenderer> own_renderer_;
  // The key is a leader.
  std::map<int, std::vector<RankThreads>> members_;
  std::set<int> relayed_;
  std::set<int> lost_;
  bool tolerates_losses_ = false;
  int batch_id_ = 0;
  WorkRecord record_;
};

}  // namespace mpitrace
