#include <cstdio>

#include "common/base/stop_signals.h"
#include "master/master.h"
#include "worker/set_up.h"
#include "worker/worker.h"

int main(int argc, char** argv) {
  using namespace mpitrace;
  const Stopwatch since_start;
  if (!is_simulated()) catch_stop_signals();
  const World world;
  Lifeline lifeline(world);
  try {
    const ExitStatus status =
        world.rank() == kMasterRank
            ? run_master(world, lifeline, {argv, argv + argc}, set_up_renderer, since_start)
            : run_worker(world, lifeline);
    world.finalize();
    return static_cast<int>(status);
  } catch (const std::exception& error) {
    // Only a failure of the messages themselves gets here.
    std::fprintf(stderr, "mpitrace: error: rank %d: %s\n", world.rank(), error.what());
    world.abort(ExitStatus::kFailure);
  }
}
