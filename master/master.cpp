#include "master/master.h"

#include <fmt/core.h>

#include <csignal>

#include "master/run/render_run.h"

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

}  // namespace

ExitStatus run_master(const World& world, int argument_count, const char* const* arguments,
                      const RendererFactory& make_renderer, const Stopwatch& since_start) {
  // A closed pipe or a limit on file size then fails a write, and does not kill the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  std::optional<Options> options;
  std::optional<RenderRun> run;
  Crew crew(world, make_renderer);
  const ExitStatus status = reporting_failure([&] {
    options = parse_command_line(argument_count, arguments);
    if (!options) return ExitStatus::kSuccess;
    Phases phases{.startup_s = since_start.seconds()};
    std::optional<LoadedScene> loaded = load_scene(*options, make_renderer);
    phases.parse_s = since_start.seconds() - phases.startup_s;
    if (!loaded) return ExitStatus::kBadInput;
    if (options->reading.check) {
      Console(options->quiet ? nullptr : stdout)
          .print(describe_scene(options->scene, loaded->scene) + "; no errors\n");
    } else {
      run.emplace(world, *options, std::move(*loaded), phases).render(crew);
    }
    return ExitStatus::kSuccess;
  });

  crew.dismiss(status);
  if (status != ExitStatus::kSuccess || !run) return status;
  return reporting_failure([&] {
    run->report(crew.records(), since_start);
    return ExitStatus::kSuccess;
  });
}

}  // namespace mpitrace
