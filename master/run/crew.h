#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/base/time.h"
#include "common/mpi/broadcast.h"
#include "common/mpi/mailbox.h"
#include "common/mpi/world.h"
#include "common/protocol/block_renderer.h"
#include "master/report/run_record.h"
#include "master/schedule/schedule.h"

namespace mpitrace {

// The ranks that render, as the master sees them; it may be one itself. A worker's failure is
// thrown here. Whatever happens, dismiss() must be the last call.
class Crew {
 public:
  struct Delivery {
    int rank = 0;
    Rendered block;
  };

  Crew(const World& world, RendererFactory make_renderer);

  // The job must last until the last prepare().
  void share(const Job& job, bool master_renders);

  // Returns when all are ready for that camera's blocks.
  std::vector<Renderers> prepare(int camera);

  void assign(const Deal& deal);

  // Returns a finished block, or else renders a little, or else rests a little.
  std::optional<Delivery> advance();

  // Tells the workers to exit with that status, and waits for their last words.
  void dismiss(ExitStatus status);

  // By rank. Whole after dismiss(), but for RankRecord::wait_s.
  const std::vector<RankRecord>& records() const { return records_; }

 private:
  void tell_workers(const ToWorker& message);
  void note_ready(int rank, const Ready& ready);
  // Throws if it is a Failure.
  static ToMaster open(const Letter& letter);
  Letter await_letter();

  const World& world_;
  RendererFactory make_renderer_;
  BroadcastSender broadcast_;
  Mailbox mailbox_;
  IdleWait idle_;
  std::vector<RankRecord> records_;
  // Null unless the master renders.
  const Job* own_job_ = nullptr;
  std::unique_ptr<BlockRenderer> own_renderer_;
};

}  // namespace mpitrace
