#include "worker/worker.h"

#include <optional>

#include "common/base/time.h"
#include "common/mpi/broadcast.h"
#include "common/mpi/mailbox.h"
#include "common/protocol/wire.h"
#include "worker/render/threaded_renderer.h"

namespace mpitrace {
namespace {

class Worker {
 public:
  explicit Worker(const World& world) : world_(world) {}

  ExitStatus run() {
    guarded([&] { receive_job(); });
    IdleWait idle;
    while (!status_) {
      bool progressed = false;
      guarded([&] { progressed = step(); });
      progressed ? idle.reset() : idle.pause();
    }
    renderer_.reset();
    send(Farewell{mailbox_.usage()});
    mailbox_.flush();
    return *status_;
  }

 private:
  // After a failure the worker has no job, and so only waits to be told to stop.
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const std::exception& error) {
      renderer_.reset();
      job_.reset();
      send(describe_failure(error));
    }
  }

  void receive_job() {
    BroadcastReceiver receiver;
    try {
      if (!receiver.is_empty()) job_ = load_job(receiver);
    } catch (...) {
      receiver.close();
      throw;
    }
    receiver.close();
  }

  bool step() {
    if (const std::optional<Letter> letter = mailbox_.poll()) {
      std::visit([&](const auto& order) { obey(order); }, unpack_to_worker(letter->bytes));
      return true;
    }
    if (!renderer_) return false;
    const bool worked = renderer_->work();
    while (std::optional<Rendered> rendered = renderer_->take_finished())
      send(std::move(*rendered));
    return worked;
  }

  void obey(const Prepare& prepare) {
    if (!job_) return;
    const Stopwatch clock;
    renderer_.reset();
    renderer_ = make_block_renderer(*job_, prepare.camera, world_.cores().threads);
    send(Ready{renderer_->equipment(), clock.seconds()});
  }

  void obey(const Block& block) {
    if (renderer_) renderer_->submit(block);
  }

  void obey(const Stop& stop) { status_ = stop.status; }

  void send(const ToMaster& message) { mailbox_.send(kMasterRank, pack(message)); }

  const World& world_;
  Mailbox mailbox_;
  std::optional<Job> job_;
  std::unique_ptr<BlockRenderer> renderer_;
  std::optional<ExitStatus> status_;
};

}  // namespace

ExitStatus run_worker(const World& world) { return Worker(world).run(); }

}  // namespace mpitrace
