#include <cstdio>

#include "master/master.h"
#include "worker/render/threaded_renderer.h"
#include "worker/worker.h"

int main(int argc, char** argv) {
  using namespace mpitrace;
  const Stopwatch since_start;
  const World world;
  try {
    return static_cast<int>(world.rank() == kMasterRank
                                ? run_master(world, argc, argv, make_block_renderer, since_start)
                                : run_worker(world));
  } catch (const std::exception& error) {
    // Only a failure of the messages themselves gets here.
    std::fprintf(stderr, "mpitrace: error: rank %d: %s\n", world.rank(), error.what());
    World::abort(ExitStatus::kFailure);
  }
}
