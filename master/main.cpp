#include <cstdio>
#include <optional>

#include "common/base/stop_signals.h"
#include "master/master.h"
#include "master/pack/pack_job.h"
#include "master/teams/team_leader.h"
#include "worker/set_up.h"
#include "worker/worker.h"

int main(int argc, char** argv) {
  using namespace mpitrace;
  std::optional<World> world;
  std::optional<Heartbeat> heartbeat;
  try {
    const Stopwatch since_start;
    if (!is_simulated()) catch_stop_signals();
    keep_freed_memory();
    world.emplace();
    heartbeat.emplace(*world);
    const TeamLead lead = [](Rank& rank, const JoinTeam& team, auto renderer) {
      lead_team(rank, team, set_up_renderer, std::move(renderer));
    };
    const ExitStatus status =
        world->rank() == kMasterRank
            ? run_master(*world, *heartbeat, {argv, argv + argc}, set_up_renderer, since_start)
            : run_worker(*world, *heartbeat, {lead, join_packing});
    world->finalize();
    return static_cast<int>(status);
  } catch (const std::exception& error) {
    // Only a failure to start MPI, or to exchange messages, gets here.
    const Failure failure = describe_failure(error);
    if (world) world->fail(failure.message);
    std::fprintf(stderr, "mpitrace: error: %s\n", failure.message.c_str());
    return static_cast<int>(ExitStatus::kFailure);
  }
}
