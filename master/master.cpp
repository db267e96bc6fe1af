#include "master/master.h"

#include <fmt/format.h>

#include <csignal>

#include "common/base/stop_signals.h"
#include "master/run/earlier_defaults.h"
#include "master/run/render_run.h"
#include "master/run/saved_preview.h"

namespace mpitrace {
namespace {

template <class Action>
ExitStatus reporting_failure(const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    const Failure failure = describe_failure(error);
    Console(stderr).print(fmt::format("mpitrace: error: {}\n", failure.message));
    return failure.status;
  }
}

void note_task_not_joined(const Options& options) {
  print_note(
      options,
      fmt::format(
          "each of srun's tasks runs alone, since {} cannot join them under this --mpi; give "
          "srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH, or use mpirun",
          World::library_version()));
}

}  // namespace

ExitStatus run_master(World& world, Heartbeat& heartbeat, const std::vector<const char*>& arguments,
                      const RendererFactory& make_renderer, const Stopwatch& since_start) {
  // A closed pipe or a limit on file size then fails a write, and does not kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  std::optional<Options> options;
  ExitStatus status = reporting_failure([&] {
    options = parse_command_line(static_cast<int>(arguments.size()), arguments.data());
    return ExitStatus::kSuccess;
  });
  // The workers are waiting in these collective calls, so they are made even after bad usage.
  heartbeat.agree_on_timeout(options ? options->worker_timeout_s : kDefaultTimeout);
  world.find_node();

  std::optional<RenderRun> run;
  WorkerPool pool(world, heartbeat, make_renderer);
  status = reporting_failure([&] {
    if (!options) return status;
    if (options->read_options.check) release_stop_signals();
    if (world.is_not_joined()) note_task_not_joined(*options);
    if (const std::string checkpoint = checkpoint_to_preview(*options); !checkpoint.empty()) {
      preview_checkpoint(checkpoint, *options);
      return ExitStatus::kSuccess;
    }
    Phases phases{.startup_s = since_start.seconds()};
    std::optional<LoadedScene> loaded = [&] {
      const Interruptible interruptible;
      std::optional<LoadedScene> scene = load_scene(*options, make_renderer);
      if (!scene || !adopt_earlier_defaults(*scene, *options)) return scene;
      scene.reset();
      return load_scene(*options, make_renderer);
    }();
    phases.parse_s = since_start.seconds() - phases.startup_s;
    if (!loaded) return ExitStatus::kBadInput;
    if (!options->read_options.check)
      return run.emplace(world, *options, std::move(*loaded), phases, since_start).render(pool);
    Console(options->quiet ? nullptr : stdout)
        .print(describe_scene(options->scene, loaded->scene) + "; no errors\n");
    return ExitStatus::kSuccess;
  });
  pool.stop_workers();
  if (run && (status == ExitStatus::kSuccess || status == ExitStatus::kStoppedEarly)) {
    status = reporting_failure([&] {
      run->report(pool.records());
      return status;
    });
  }
  // This releases the locks, so another job may take over the checkpoint however long the shutdown
  // takes.
  run.reset();
  pool.shut_down(status);
  return status;
}

}  // namespace mpitrace
