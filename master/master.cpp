#include "master/master.h"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>

#include "common/base/stop_signals.h"
#include "master/one_scene.h"
#include "master/pack/pack_job.h"
#include "master/run/saved_preview.h"
#include "master/teams/particle_movie.h"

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
          "each process runs alone, since {} cannot join them under this launcher; use that "
          "library's own mpirun, or give srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH",
          World::library_version()));
}

// Open MPI 5's mpirun moves an unfinished line of standard output to standard error if anything is
// written there meanwhile (openpmix/openpmix issue 3858).
void protect_standard_output(CommandLine& line) {
  if (line.options.quiet || !uses_standard_output(line.options) ||
      std::getenv("PRTE_LAUNCHED") == nullptr)
    return;
  line.options.quiet = true;
  line.notes.emplace_back(
      "no report is printed, since Open MPI 5's mpirun would mix it with the picture of -o -; "
      "--timings FILE keeps it");
}

ExitStatus render(Job& job, CommandLine& line) {
  const Options& options = job.options;
  if (options.read_options.check) release_stop_signals();
  if (job.rank.world.is_not_joined()) note_task_not_joined(options);
  if (!options.pack.empty()) return run_packing(job, line);
  const std::string checkpoint = checkpoint_to_preview(options);
  SceneList list = checkpoint.empty() ? list_movie_scenes(line) : SceneList();
  for (const std::string& note : line.notes) print_note(options, note);
  if (checkpoint.empty())
    return list.scenes.empty() ? render_one_scene(job)
                               : render_movie(job, movie_of_files(job, std::move(list)));
  preview_checkpoint(checkpoint, options);
  return ExitStatus::kSuccess;
}

}  // namespace

ExitStatus run_master(World& world, Heartbeat& heartbeat, const std::vector<std::string>& arguments,
                      const RendererFactory& make_renderer, const Stopwatch& since_start) {
  // A closed pipe or a limit on file size then fails a write, and does not kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  std::optional<CommandLine> line;
  ExitStatus status = reporting_failure([&] {
    line = parse_command_line(arguments);
    if (line) protect_standard_output(*line);
    return ExitStatus::kSuccess;
  });
  // The workers are waiting in these collective calls, so they are made even after bad usage.
  heartbeat.agree_on_timeout(line ? line->options.worker_timeout_s : kDefaultTimeout);
  world.find_node();

  Rank rank(world, heartbeat);
  JobControl control(rank);
  RunRecord record;
  record.ranks.resize(world.size());
  std::optional<Job> job;
  status = reporting_failure([&] {
    if (!line) return status;
    return render(job.emplace(*line, rank, control, make_renderer, since_start, record), *line);
  });
  control.stop_workers(record.ranks);
  if (job && job->has_report) {
    if (status == ExitStatus::kSuccess)
      status = reporting_failure([&] { return job->make_video(); });
    status = reporting_failure([&] {
      job->report();
      return status;
    });
  }
  if (job) Console(stderr).print(job->closing_error);
  // This releases the locks, so another job may take over the checkpoint however long the shutdown
  // takes.
  job.reset();
  control.shut_down(status);
  return status;
}

}  // namespace mpitrace
