#include "master/run/render_run.h"

#include "common/formats/text/words.h"
#include "common/image/strip_codec.h"
#include "master/output/checkpoint_reader.h"
#include "master/report/trace_file.h"
#include "master/run/describe_settings.h"
#include "master/run/saved_preview.h"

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
      console_(report_stream(options)) {
  pictures_.add_scene(loaded, images_to_write(options));
  const std::vector<ImagePath> first_images = pictures_.images_of(0);
  scene_ = std::make_shared<const Scene>(std::move(loaded.scene));
  batch_ = {.strips = {scene_->window().width, scene_->window().rows.count, 1,
                       pictures_.batch_from(0).count},
            .encoding = encoding_of(loaded.settings, first_images),
            .isa = options.isa,
            .threads = options.threads,
            .sharing = options.sharing,
            .timeline = !options.trace.empty(),
            .ranks = world.size(),
            .master_renders = should_master_render(options.master_renders, world.size())};
  const std::filesystem::path checkpoint_path = checkpoint_path_of(options, first_images);
  claim_files(checkpoint_path, loaded.files);
  // The checkpoint is about to be refused, but the user can see what it holds.
  if (!options.preview.empty() && options.if_exists == IfExists::kRefuse &&
      read_checkpoint_header(checkpoint_path))
    preview_checkpoint(checkpoint_path, options);

  record_.scene = options.scene;
  record_.phases = phases;
  record_.ranks.resize(world.size());
  record_.settings = picture_settings(loaded.settings);
  record_.inputs = loaded.inputs;
  record_.fingerprint = Identity{loaded.inputs, without_defaults(record_.settings)}.fingerprint();
  record_.settings.emplace_back(kOutputFormatsName, listed(batch_.encoding.formats));
  open_checkpoint(checkpoint_path, {loaded.inputs, without_defaults(record_.settings)});
  std::ranges::copy(run_settings(options, batch_.master_renders),
                    std::back_inserter(record_.settings));
}

void RenderRun::claim_files(const std::filesystem::path& checkpoint_path,
                            const std::set<std::filesystem::path>& inputs) {
  std::vector<std::filesystem::path> paths = pictures_.all_paths();
  // Standard output needs no lock.
  std::erase(paths, kStandardOutput);
  if (writes_only_files(options_)) paths.push_back(checkpoint_path);
  lock_.emplace(paths);
  if (options_.if_exists == IfExists::kResume && !paths.empty())
    pictures_.find_finished_frames(batch_.encoding);

  paths = pictures_.paths_to_check(std::filesystem::path(options_.preview).filename());
  for (const TimingsPath& timings : options_.timings) paths.push_back(timings.path);
  for (const std::string& path : {options_.trace, options_.checkpoint, options_.preview}) {
    if (!path.empty()) paths.emplace_back(path);
  }
  check_writable(paths, inputs);
}

void RenderRun::open_checkpoint(const std::filesystem::path& path, const Identity& identity) {
  // An animation's strips are at least kEfficientRows high, so that no task spans two frames.
  const int alignment =
      std::max(strip_alignment(batch_.encoding), batch_.strips.frames > 1 ? kEfficientRows : 1);
  const int strip_rows =
      choose_strip_rows(options_.schedule, alignment, batch_.strips.height, world_.size());
  saved_ = std::make_unique<SavedWork>(options_, pictures_, path,
                                       CheckpointHeader{0, strip_rows, identity}, batch_.strips);
  // A resumed render keeps the strips' height that its checkpoint has.
  batch_.strips.strip_rows = saved_->checkpoint().header().strip_rows;
  // Without --resume, only a checkpoint of this render shows that its frames are to be kept.
  if (options_.if_exists == IfExists::kResumeOrSetAside && saved_->checkpoint().exists())
    pictures_.find_finished_frames(batch_.encoding);
}

void RenderRun::announce() const {
  console_.print(fmt::format("{}, on {}{}\n", describe_scene(options_.scene, *scene_),
                             counted(world_.size(), "rank"), is_simulated() ? " (simulated)" : ""));
  saved_->announce();
  const Encoding& encoding = batch_.encoding;
  if (encoding.channels.count() > encoding.channels.display_count() &&
      std::ranges::count(encoding.formats, ImageFormat::kExr) == 0) {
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
  pool.broadcast(*scene_);
  record_.note_phase(&Phases::broadcast_s, start_s, since_start_.seconds());

  const Checkpoint& checkpoint = saved_->checkpoint();
  Progress progress(options_.progress, console_.columns());
  const auto tell_what_is_saved = [&] {
    Console(stderr).print(
        checkpoint.exists()
            ? fmt::format("mpitrace: {} holds the work so far; give --resume to go on\n",
                          printable(checkpoint.path().string()))
            : "");
  };
  try {
    render_pictures(pool, progress);
  } catch (const StoppedEarly& stop) {
    console_.print(progress.interrupt());
    // With nothing to resume from, stopping early is a failure.
    if (!checkpoint.exists())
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
  if (pictures_.count_skipped() == pictures_.size()) return ExitStatus::kSuccess;
  for (const std::string& name : pictures_.describe_files())
    console_.print("wrote " + printable(name) + '\n');
  return ExitStatus::kSuccess;
}

void RenderRun::render_pictures(WorkerPool& pool, Progress& progress) {
  const auto show_progress = [&](double fraction_of_batch) {
    const double done = saved_->pictures_done() + fraction_of_batch * batch_.strips.frames;
    console_.print(progress.update(done / pictures_.size(), since_start_.seconds()));
  };
  Checkpoint& checkpoint = saved_->checkpoint();
  DispatchContext context{options_,
                          pool,
                          checkpoint,
                          record_,
                          since_start_,
                          show_progress,
                          since_start_.seconds() + options_.checkpoint_every_s};
  while (true) {
    const PictureRange batch = pictures_.batch_from(saved_->pictures_done());
    render_batch(batch, pool, context);
    saved_->finish_batch(batch);
    if (batch.end() == pictures_.size()) break;

    // The next build is collective, so it cannot start once a rank is lost.
    pool.take_losses();
    const std::optional<std::string> reason = context.reason_to_stop();
    if (!reason && pool.has_all_workers()) continue;
    if (checkpoint.is_kept()) checkpoint.sync(true);
    throw StoppedEarly(
        reason ? fmt::format("stopped by {} after {} of {} cameras", *reason, batch.end(),
                             pictures_.size())
               : "stopped, since the next camera cannot be set up without the lost ranks");
  }
  show_progress(0);
}

std::vector<RankThreads> RenderRun::prepare(WorkerPool& pool) {
  try {
    return pool.prepare(batch_, batch_.is_last ? std::move(scene_) : scene_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot render {}: {}", printable(options_.scene), error.what()));
  }
}

void RenderRun::render_batch(PictureRange range, WorkerPool& pool, DispatchContext& context) {
  batch_.id = range.first;
  batch_.first_view = pictures_[range.first].view;
  batch_.strips.frames = range.count;
  batch_.is_last = range.end() == pictures_.size();
  double start_s = since_start_.seconds();
  const auto end_phase = [&](double Phases::*phase) {
    const double end_s = since_start_.seconds();
    record_.note_phase(phase, std::exchange(start_s, end_s), end_s);
  };

  std::vector<bool> finished(range.count);
  for (int i = 0; i < range.count; ++i) finished[i] = is_skipped(pictures_[range.first + i].state);
  StripBuffer strip_buffer(
      {batch_.strips, batch_.encoding, [&](int i) { return pictures_.plan_of(range.first + i); },
       std::move(finished)},
      *lock_, context.checkpoint, options_.timings.empty() ? nullptr : &picture_hash_);
  // Resumed strips at the top of the batch are written before the trace begins.
  while (strip_buffer.write_next()) continue;
  if (!options_.preview.empty())
    context.preview.emplace(options_.preview, batch_.strips, batch_.encoding);
  const auto update_preview = [&] {
    if (context.preview) context.preview->update(strip_buffer);
  };
  update_preview();
  end_phase(&Phases::write_s);
  const std::vector<RankThreads> ranks = prepare(pool);
  end_phase(&Phases::build_s);
  const Stopwatch frame_clock;
  try {
    dispatch_blocks(context, batch_, ranks, strip_buffer);
  } catch (const StoppedEarly&) {
    end_phase(&Phases::trace_s);
    update_preview();
    throw;
  }
  end_phase(&Phases::trace_s);
  while (strip_buffer.write_next()) continue;
  update_preview();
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
    write_file_atomically(path, timings_text(record_, format));
  if (!options_.trace.empty()) write_file_atomically(options_.trace, trace_text(record_));
}

}  // namespace mpitrace
