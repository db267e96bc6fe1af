#include "master/run/render_run.h"

#include "common/formats/text/file_bytes.h"
#include "common/formats/text/words.h"
#include "common/image/encode.h"
#include "master/report/trace_file.h"
#include "master/run/describe_settings.h"

namespace mpitrace {
namespace {

// With more ranks, the master adds little by rendering, and keeps the others waiting.
constexpr int kMaxRanksForARenderingMaster = 32;

bool should_master_render(AutoToggle asked, int ranks) {
  if (asked == AutoToggle::kAuto) return ranks <= kMaxRanksForARenderingMaster;
  return asked == AutoToggle::kOn || ranks == 1;
}

}  // namespace

RenderRun::RenderRun(const World& world, const Options& options, LoadedScene loaded,
                     const Phases& phases, const Stopwatch& since_start)
    : world_(world),
      options_(options),
      since_start_(since_start),
      shots_(options, loaded),
      scene_(std::make_shared<const Scene>(std::move(loaded.scene))),
      batch_{0,
             true,
             {scene_->window().width, scene_->window().rows.count, 1, shots_.frames()},
             loaded.settings.encoding,
             options.isa,
             options.threads,
             options.sharing,
             !options.trace.empty(),
             world.size(),
             should_master_render(options.master_renders, world.size())},
      console_(report_stream(options)),
      checkpoint_path_(options.checkpoint.empty() ? shots_.first_paths()[0].string() + ".checkpoint"
                                                  : options.checkpoint) {
  batch_.encoding.formats = shots_.formats();
  batch_.encoding.channels = scene_->params.channels;
  claim_files(loaded.files);

  record_.scene = options.scene;
  record_.phases = phases;
  record_.settings = picture_settings(loaded.settings);
  record_.inputs = loaded.inputs;
  record_.fingerprint = Identity{loaded.inputs, without_defaults(record_.settings)}.fingerprint();
  record_.settings.emplace_back("output-formats", listed(batch_.encoding.formats));
  open_checkpoint({loaded.inputs, without_defaults(record_.settings)});
  skip_finished_shots();
  std::ranges::copy(run_settings(options, batch_.master_renders),
                    std::back_inserter(record_.settings));
}

void RenderRun::claim_files(const std::set<std::filesystem::path>& inputs) {
  std::vector<std::filesystem::path> paths = shots_.all_paths();
  if (std::erase(paths, kStandardOutput) == 0) paths.push_back(checkpoint_path_);
  lock_.emplace(paths);
  if (options_.if_exists == IfExists::kResume) shots_.find_finished_frames();

  paths = shots_.first_paths();
  std::ranges::copy(shots_.later_paths_in_use(), std::back_inserter(paths));
  for (const TimingsPath& timings : options_.timings) paths.push_back(timings.path);
  if (!options_.trace.empty()) paths.emplace_back(options_.trace);
  if (!options_.checkpoint.empty()) paths.emplace_back(options_.checkpoint);
  check_writable(paths, inputs);
}

void RenderRun::open_checkpoint(const Identity& identity) {
  // What has gone to standard output cannot be taken up again.
  const bool possible = !uses_standard_output(options_);
  const int alignment =
      std::max(strip_alignment(batch_.encoding), shots_.frames() > 1 ? kEfficientRows : 1);
  const int strip_rows =
      choose_strip_rows(options_.schedule, alignment, batch_.strips.height, world_.size());
  checkpoint_.emplace(checkpoint_path_, possible && options_.checkpoint_every_s < Options::kNever,
                      possible ? options_.if_exists : IfExists::kRefuse,
                      CheckpointHeader{0, strip_rows, identity}, batch_.strips);
  batch_.strips.rows = checkpoint_->header().strip_rows;
}

// The checkpoint counts the finished shots, but another job may have replaced their files.
void RenderRun::skip_finished_shots() {
  const auto is_there = [](const ImagePath& image) { return std::filesystem::exists(image.path); };
  const CheckpointHeader& saved = checkpoint_->header();
  while (shots_done_ < std::min(saved.pictures_done, shots_.count() - 1) &&
         std::ranges::all_of(shots_.plan(shots_done_, 0).images, is_there)) {
    hash_files_of(shots_done_++);
  }
  if (!saved.files_done.empty() && saved.files_done != files_hash_.hex()) {
    print_note(options_, "the finished cameras' files have changed, so all are rendered again");
    shots_done_ = 0;
    files_hash_ = {};
  }
  if (shots_done_ != saved.pictures_done)
    checkpoint_->start_picture(shots_done_, shots_done_ > 0 ? files_hash_.hex() : "");
}

void RenderRun::hash_files_of(int shot) {
  std::set<std::string> hashes;
  for (const ImagePath& image : shots_.plan(shot, 0).images) hashes.insert(hash_file(image.path));
  for (const std::string& hash : hashes) files_hash_.add(hash);
}

void RenderRun::note_unchecked_work() const {
  if (checkpoint_->has_unchecked_scene()) {
    print_note(options_, fmt::format("the scene of {}, which is from mpitrace 0.1.0, could not be "
                                     "checked; remove that file if the scene has changed since",
                                     printable(checkpoint_path_.string())));
  }
  const auto note_frames = [&](FrameState state, fmt::format_string<std::string> text) {
    if (const int frames = shots_.count_frames(state); frames > 0)
      print_note(options_, fmt::format(text, counted(frames, "frame")));
  };
  note_frames(FrameState::kSceneUnchecked,
              "the scene of {} from mpitrace 0.1.0 could not be checked; remove them if it has "
              "changed since");
  note_frames(FrameState::kSceneAndSettingsUnchecked,
              "the scene and the settings of {}, from mpitrace 0.1.0 or without a stamp, could not "
              "be checked; remove them if either has changed since");
  note_frames(FrameState::kFilesDisagree,
              "{} must be rendered again: a PPM or .ap file has no stamp, and its time shows no "
              "tie to the frame's other files or to the scene");
}

void RenderRun::announce() const {
  console_.print(fmt::format("{}, on {}{}\n", describe_scene(options_.scene, *scene_),
                             counted(world_.size(), "rank"), is_simulated() ? " (simulated)" : ""));
  if (checkpoint_->exists()) {
    console_.print(
        fmt::format("resuming from {}{}\n", printable(checkpoint_->path().string()),
                    checkpoint_->was_cut() ? "; its torn or damaged end is rendered again" : ""));
  }
  if (const auto finished = std::ranges::count(shots_.finished_frames(), true); finished > 0) {
    console_.print(fmt::format("skipping {}\n", counted(finished, "finished frame")));
  }
  note_unchecked_work();
  const Encoding& encoding = batch_.encoding;
  if (encoding.channels.count() > encoding.channels.display_count() &&
      encoding.formats[0] != ImageFormat::kExr) {
    Console(stderr).print("mpitrace: warning: only .exr files hold the channels of --aov\n");
  }
  if (options_.master_renders == AutoToggle::kOff && batch_.master_renders) {
    console_.print("note: the master renders, since it is the only rank\n");
  }
  if (const CoreShare& cores = world_.node().share; cores.idle_cores > 0) {
    console_.print(
        fmt::format("note: binding leaves {} of the {} cores on rank 0's node idle; start more "
                    "ranks, or use mpirun --bind-to none\n",
                    cores.idle_cores, cores.permitted_cores));
  }
}

ExitStatus RenderRun::render(WorkerPool& pool) {
  announce();
  const double start_s = since_start_.seconds();
  pool.share(*scene_);
  record_.note_phase(&Phases::broadcast_s, start_s, since_start_.seconds());

  Progress progress(options_.progress, console_.columns());
  const auto tell_what_is_saved = [&] {
    Console(stderr).print(
        checkpoint_->exists()
            ? fmt::format("mpitrace: {} holds the work so far; give --resume to go on\n",
                          printable(checkpoint_->path().string()))
            : "");
  };
  try {
    render_shots(pool, progress);
  } catch (const StoppedEarly& stop) {
    console_.print(progress.interrupt());
    if (!checkpoint_->exists())
      throw std::runtime_error(stop.what() + std::string(", with no checkpoint"));
    Console(stderr).print(fmt::format("mpitrace: {}\n", stop.what()));
    tell_what_is_saved();
    return ExitStatus::kStoppedEarly;
  } catch (...) {
    console_.print(progress.interrupt());
    tell_what_is_saved();
    throw;
  }
  record_.complete = true;
  if (std::ranges::count(shots_.finished_frames(), false) == 0) return ExitStatus::kSuccess;
  for (const std::string& name : shots_.names()) console_.print("wrote " + printable(name) + '\n');
  return ExitStatus::kSuccess;
}

void RenderRun::render_shots(WorkerPool& pool, Progress& progress) {
  const auto show_progress = [&](double share) {
    console_.print(progress.update((shots_done_ + share) / shots_.count(), since_start_.seconds()));
  };
  DispatchContext context{options_,
                          pool,
                          *checkpoint_,
                          record_,
                          since_start_,
                          show_progress,
                          since_start_.seconds() + options_.checkpoint_every_s};
  while (true) {
    render_shot(context);
    if (++shots_done_ == shots_.count()) break;
    if (checkpoint_->is_kept()) hash_files_of(shots_done_ - 1);
    checkpoint_->start_picture(shots_done_, files_hash_.hex());
    pool.take_losses();
    const std::optional<std::string> reason = context.reason_to_stop();
    if (!reason && pool.is_whole()) continue;
    if (checkpoint_->is_kept()) checkpoint_->sync(true);
    throw StoppedEarly(
        reason ? fmt::format("stopped by {} after {} of {} cameras", *reason, shots_done_,
                             shots_.count())
               : "stopped, since the next camera cannot be set up without the lost ranks");
  }
  checkpoint_->remove();
  show_progress(0);
}

std::vector<RankThreads> RenderRun::prepare(WorkerPool& pool) {
  try {
    return pool.prepare(batch_, batch_.is_last ? std::move(scene_) : scene_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot render {}: {}", printable(options_.scene), error.what()));
  }
}

void RenderRun::render_shot(DispatchContext& context) {
  batch_.camera = shots_.camera(shots_done_);
  batch_.is_last = shots_done_ + 1 == shots_.count();
  double start_s = since_start_.seconds();
  const auto end_phase = [&](double Phases::*phase) {
    const double end_s = since_start_.seconds();
    record_.note_phase(phase, std::exchange(start_s, end_s), end_s);
  };

  StripBuffer strip_buffer(
      {batch_.strips, batch_.encoding,
       [this](int frame) { return shots_.plan(shots_done_, frame); }, shots_.finished_frames()},
      *lock_, *checkpoint_, options_.timings.empty() ? nullptr : &picture_hash_);
  while (strip_buffer.write_next()) continue;
  end_phase(&Phases::write_s);
  const std::vector<RankThreads> ranks = prepare(context.pool);
  end_phase(&Phases::build_s);
  const Stopwatch frame_clock;
  try {
    dispatch_blocks(context, batch_, ranks, strip_buffer);
  } catch (const StoppedEarly&) {
    end_phase(&Phases::trace_s);
    throw;
  }
  end_phase(&Phases::trace_s);
  strip_buffer.publish();
  end_phase(&Phases::write_s);
  record_.frame_s += frame_clock.seconds();
}

void RenderRun::report(const std::vector<RankRecord>& ranks) {
  record_.mpi_library = World::library_version();
  record_.simulated = is_simulated();

  record_.picture_checksum = picture_hash_.hex();
  record_.close(ranks, since_start_.seconds());
  console_.print(summary_text(record_, options_.rank_table));
  for (const auto& [path, format] : options_.timings)
    write_whole_file(path, timings_text(record_, format));
  if (!options_.trace.empty()) write_whole_file(options_.trace, trace_text(record_));
}

}  // namespace mpitrace
