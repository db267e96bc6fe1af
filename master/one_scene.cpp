#include "master/one_scene.h"

#include <numeric>

#include "common/base/stop_signals.h"
#include "common/formats/text/words.h"
#include "master/output/checkpoint_reader.h"
#include "master/run/earlier_defaults.h"
#include "master/run/finished_still.h"
#include "master/run/finished_video.h"
#include "master/run/picture_names.h"
#include "master/run/saved_preview.h"
#include "master/run/scene_run.h"
#include "master/teams/form_teams.h"
#include "master/teams/particle_movie.h"
#include "master/teams/team_frames.h"

namespace mpitrace {
namespace {

std::optional<LoadedScene> load_and_tell(Job& job, Remarks& remarks) {
  const Interruptible interruptible;
  const auto load = [&] {
    remarks = {};
    return load_scene(job.options, job.make_renderer, remarks,
                      readers_of_group(job.rank.world, job.options));
  };
  std::optional<LoadedScene> loaded = load();
  if (loaded && adopt_earlier_defaults(*loaded, job.options)) {
    loaded.reset();
    loaded = load();
  }
  print_remarks(job.options, remarks);
  return loaded;
}

// Returns whether the scene's picture or video is finished, and reports it if so.
bool skip_if_finished(Job& job) {
  const Options& options = job.options;
  // The legend comes from the scene.
  if (!options.legend.empty()) return false;
  const double start_s = job.since_start.seconds();
  std::optional<Manifest> manifest = find_finished_video(options, {}, {});
  std::vector<std::filesystem::path> paths;
  if (!manifest) {
    manifest = find_finished_still(options);
    if (!manifest) return false;
    paths = paths_of(name_picture(options));
    if (!options.video.empty()) job.video.add(paths);
  }
  job.note_phase(&Phases::parse_s, start_s);
  std::set<std::filesystem::path> inputs;
  for (const InputFile& file : manifest->files) {
    std::error_code absent;
    inputs.insert(std::filesystem::canonical(manifest->path_of(file, options.scene), absent));
  }
  job.skip_finished(*manifest, paths, inputs);
  return true;
}

// Locks the outputs against other jobs, and checks that they can be written.
void claim_files(Job& job, PictureList& pictures, const std::set<std::filesystem::path>& inputs) {
  const Options& options = job.options;
  const std::filesystem::path checkpoint = checkpoint_path_of(options, pictures.images_of(0));
  std::vector<std::filesystem::path> paths = pictures.all_paths();
  if (writes_only_files(options)) paths.push_back(checkpoint);
  job.claim(paths);
  if (options.if_exists == IfExists::kResume && writes_only_files(options))
    pictures.find_finished();

  paths = pictures.paths_to_check(std::filesystem::path(options.preview).filename());
  if (!options.checkpoint.empty()) paths.emplace_back(options.checkpoint);
  job.check_outputs(paths, inputs);
  for (int index = 0; !options.video.empty() && index < pictures.size(); ++index)
    job.video.add(paths_of(pictures.images_of(index)));
  // The checkpoint is about to be refused, but the user can see what it holds.
  if (!options.preview.empty() && options.if_exists == IfExists::kRefuse &&
      read_checkpoint_header(checkpoint))
    preview_checkpoint(checkpoint, options);
}

// Makes leaders deal the master's blocks on, where that is asked for or one master would not do.
void form_relays(Job& job, WorkerPool& pool, bool is_animation) {
  const Options& options = job.options;
  const bool is_asked = !is_animation && options.team_size > 1 && options.team_size < pool.size();
  if (!is_asked &&
      ((options.team_size > 0 && !is_animation) || pool.size() <= kMaxRanksForOneDealer))
    return;
  if (options.schedule.kind != ScheduleKind::kDynamic || options.schedule.block_rows > 0) {
    if (is_asked)
      print_note(options,
                 "--team-size has no effect on one picture with fixed blocks; it needs --schedule "
                 "dynamic and --block-rows auto");
    return;
  }
  const double start_s = job.since_start.seconds();
  const std::vector<Team> teams = choose_teams(job, TeamWork::kBlocks, 1);
  form_teams(job, TeamWork::kBlocks, teams);
  for (const Team& team : teams) {
    if (team[0].rank != kMasterRank)
      pool.add_relay(team, should_dealer_render(options.master_renders, team.size()));
  }
  job.note_phase(&Phases::startup_s, start_s);
}

void tell_what_is_skipped(const Job& job, const PictureList& pictures) {
  if (const int skipped = pictures.count_skipped(); skipped > 0) {
    job.console.print(fmt::format(
        "skipping {}\n",
        counted(skipped, pictures.is_animation() ? "finished frame" : "finished picture")));
  }
  for (const std::string& note : notes_on_finished_frames(pictures)) print_note(job.options, note);
  if (pictures.count_skipped() == pictures.size() && !job.options.preview.empty())
    print_note(job.options, kNothingToPreview);
}

ExitStatus render_together(Job& job, PictureList& pictures, WorkerPool& pool,
                           std::unique_ptr<Scene> scene) {
  SceneRun run(job.options, pictures, job.lock(), pool, job.since_start);
  form_relays(job, pool, pictures.is_animation() && pictures.size() > 1);
  job.announce(describe_scene(job.options.scene, *scene));
  job.console.print(run.saved().describe_resumed());
  for (const std::string& note : run.saved().notes()) print_note(job.options, note);
  tell_what_is_skipped(job, pictures);

  const Checkpoint& checkpoint = run.checkpoint();
  const auto tell_what_is_saved = [&] {
    if (!checkpoint.exists()) return;
    Console(stderr).print(
        fmt::format("mpitrace: {} holds the work so far; give --resume to go on\n",
                    printable(checkpoint.path().string())));
  };
  ExitStatus status = ExitStatus::kSuccess;
  try {
    run.render(std::move(scene), {[&](double done) { job.show_progress(done); }});
  } catch (const StoppedEarly& stop) {
    job.interrupt_progress();
    // With nothing to resume from, stopping early is a failure.
    if (!checkpoint.exists())
      throw std::runtime_error(stop.what() + std::string(", with no checkpoint"));
    Console(stderr).print(fmt::format("mpitrace: {}\n", stop.what()));
    tell_what_is_saved();
    status = ExitStatus::kStoppedEarly;
  } catch (...) {
    job.interrupt_progress();
    tell_what_is_saved();
    throw;
  }
  job.add_work(std::move(pool.record()));
  return status;
}

}  // namespace

ExitStatus render_one_scene(Job& job) {
  const Options& options = job.options;
  const double start_s = job.since_start.seconds();
  if (skip_if_finished(job)) return ExitStatus::kSuccess;
  Remarks remarks;
  std::optional<LoadedScene> loaded = load_and_tell(job, remarks);
  if (!loaded) return ExitStatus::kBadInput;
  job.write_legend(*loaded);
  if (loaded->trajectory_frames) {
    job.note_phase(&Phases::parse_s, start_s);
    const Movie movie = movie_of_trajectories(job, std::move(*loaded), std::move(remarks));
    return render_movie(job, movie);
  }
  if (options.read_options.check) {
    Console(options.quiet ? nullptr : stdout)
        .print(describe_scene(options.scene, loaded->scene) + "; no errors\n");
    return ExitStatus::kSuccess;
  }

  std::vector<int> workers(job.rank.world.size() - 1);
  std::iota(workers.begin(), workers.end(), 1);
  WorkerPool pool(job.rank, std::move(workers), job.make_renderer);
  pool.record().note_phase(&Phases::parse_s, start_s, job.since_start.seconds());
  PictureList pictures(summarize(*loaded, options), options);
  auto scene = std::make_unique<Scene>(std::move(loaded->scene));
  claim_files(job, pictures, loaded->real_paths);
  // The names of the pictures beside a video, and the hashes of frames, are known only now.
  if (const auto finished = find_finished_video(options, {}, job.video.pictures, loaded->files)) {
    job.skip_finished(*finished, {}, loaded->real_paths);
    return ExitStatus::kSuccess;
  }
  if (!options.video.empty()) job.video.manifest = manifest_of_video(options, loaded->files);

  ExitStatus status = ExitStatus::kSuccess;
  if (const std::vector<Team> teams = choose_frame_teams(job, pictures); teams.empty()) {
    status = render_together(job, pictures, pool, std::move(scene));
  } else {
    job.announce(describe_scene(options.scene, *scene));
    tell_what_is_skipped(job, pictures);
    status = render_frames_in_teams(job, teams, pictures, pool, std::move(scene));
  }
  job.has_report = true;
  if (status != ExitStatus::kSuccess) return status;
  job.finish(pictures.count_skipped() < pictures.size() ? pictures.describe_files()
                                                        : std::vector<std::string>());
  return status;
}

}  // namespace mpitrace
