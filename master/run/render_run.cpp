#include "master/run/render_run.h"

#include "common/image/encode.h"
#include "common/protocol/wire.h"
#include "master/report/trace_file.h"
#include "master/run/describe_settings.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

// With more ranks, the master adds little by rendering, and keeps the others waiting.
constexpr int kMostRanksForARenderingMaster = 32;

bool should_master_render(Switch asked, int ranks) {
  if (asked == Switch::kAuto) return ranks <= kMostRanksForARenderingMaster;
  return asked == Switch::kOn || ranks == 1;
}

bool uses_standard_output(const Options& options) {
  return std::ranges::count(options.outputs, kStandardOutput) > 0;
}

std::FILE* report_stream(const Options& options) {
  if (options.quiet) return nullptr;
  return uses_standard_output(options) ? stderr : stdout;
}

}  // namespace

RenderRun::RenderRun(const World& world, const Options& options, LoadedScene loaded,
                     const Phases& phases, const Stopwatch& since_start)
    : world_(world),
      options_(options),
      since_start_(since_start),
      scene_(std::make_shared<const Scene>(std::move(loaded.scene))),
      job_{0,
           true,
           {scene_->resolution.width, scene_->resolution.height},
           loaded.settings.encoding,
           options.isa,
           options.threads,
           options.sharing,
           !options.trace.empty()},
      master_renders_(should_master_render(options.master_renders, world.size())),
      console_(report_stream(options)) {
  const std::vector<ImagePath> images = name_images(options.outputs, options.scene);
  job_.encoding.formats = formats_of(images);
  std::vector<std::filesystem::path> paths;
  for (const int camera : loaded.cameras) {
    shots_.push_back({camera, loaded.settings.camera == kAllCameras
                                  ? with_camera_number(images, camera)
                                  : images});
    for (const ImagePath& image : shots_.back().images) paths.push_back(image.path);
  }
  for (const TimingsPath& timings : options.timings) paths.push_back(timings.path);
  if (!options.trace.empty()) paths.emplace_back(options.trace);
  if (!options.checkpoint.empty()) paths.emplace_back(options.checkpoint);
  check_writable(paths);

  record_.scene = options.scene;
  record_.fingerprint = fingerprint(*scene_);
  record_.phases = phases;
  Identity identity = picture_settings(loaded.settings, job_.encoding);
  record_.settings = identity;
  std::ranges::copy(run_settings(options, master_renders_), std::back_inserter(record_.settings));
  identity.emplace_back("scene", record_.fingerprint);
  open_checkpoint(images[0].path, identity);
}

void RenderRun::open_checkpoint(const std::filesystem::path& first_image,
                                const Identity& identity) {
  // What has gone to standard output cannot be taken up again.
  const bool possible = !uses_standard_output(options_);
  const int height = job_.strips.height;
  const int strip_rows =
      choose_strip_rows(options_.schedule, strip_alignment(job_.encoding), height, world_.size());
  checkpoint_.emplace(
      options_.checkpoint.empty() ? first_image.string() + ".checkpoint" : options_.checkpoint,
      possible && options_.checkpoint_every_s < Options::kNever,
      possible ? options_.earlier : Earlier::kRefuse, CheckpointHeader{0, strip_rows, identity},
      height);
  job_.strips.rows = checkpoint_->header().strip_rows;

  const auto is_there = [](const ImagePath& image) { return std::filesystem::exists(image.path); };
  const std::size_t done = checkpoint_->header().pictures_done;
  while (shots_done_ < std::min(done, shots_.size() - 1) &&
         std::ranges::all_of(shots_[shots_done_].images, is_there)) {
    ++shots_done_;
  }
  if (shots_done_ != done) checkpoint_->start_picture(static_cast<int>(shots_done_));
}

void RenderRun::announce() const {
  console_.print(fmt::format("{}, on {}{}\n", describe_scene(options_.scene, *scene_),
                             counted(world_.size(), "rank"), is_simulated() ? " (simulated)" : ""));
  if (checkpoint_->exists()) {
    console_.print(
        fmt::format("resuming from {}{}\n", printable(checkpoint_->path().string()),
                    checkpoint_->was_cut() ? "; its torn or damaged end is rendered again" : ""));
  }
  if (options_.master_renders == Switch::kOff && master_renders_) {
    console_.print("note: the master renders, since it is the only rank\n");
  }
  if (const CoreShare& cores = world_.node().share; cores.idle_cores > 0) {
    console_.print(
        fmt::format("note: binding leaves {} of the {} cores on rank 0's node idle; start more "
                    "ranks, or use mpirun --bind-to none\n",
                    cores.idle_cores, cores.node_cores));
  }
}

ExitStatus RenderRun::render(Crew& crew) {
  announce();
  const Stopwatch clock;
  crew.share(*scene_);
  record_.note_phase(&Phases::broadcast_s, since_start_.seconds(), clock.seconds());

  Progress progress(options_.progress, console_.columns());
  const auto tell_what_is_saved = [&] {
    Console(stderr).print(
        checkpoint_->exists()
            ? fmt::format("mpitrace: {} holds the work so far; give --resume to go on\n",
                          printable(checkpoint_->path().string()))
            : "");
  };
  try {
    render_shots(crew, progress);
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
  for (const Shot& shot : shots_) {
    for (const ImagePath& image : shot.images) {
      if (image.path != kStandardOutput)
        console_.print("wrote " + printable(image.path.string()) + '\n');
    }
  }
  return ExitStatus::kSuccess;
}

void RenderRun::render_shots(Crew& crew, Progress& progress) {
  const auto show_progress = [&](double share) {
    const double done =
        (static_cast<double>(shots_done_) + share) / static_cast<double>(shots_.size());
    console_.print(progress.update(done, since_start_.seconds()));
  };
  Production production{options_,
                        crew,
                        *checkpoint_,
                        record_,
                        since_start_,
                        show_progress,
                        since_start_.seconds() + options_.checkpoint_every_s};
  while (true) {
    render_shot(production);
    if (++shots_done_ == shots_.size()) break;
    checkpoint_->start_picture(static_cast<int>(shots_done_));
    crew.take_losses();
    if (crew.is_whole()) continue;
    if (checkpoint_->is_kept()) checkpoint_->sync(true);
    throw StoppedEarly("stopped, since the next camera cannot be set up without the lost ranks");
  }
  checkpoint_->remove();
  show_progress(0);
}

void RenderRun::render_shot(Production& production) {
  const Shot& shot = shots_[shots_done_];
  job_.camera = shot.camera;
  job_.is_last = shots_done_ + 1 == shots_.size();
  Stopwatch clock;
  const auto end_phase = [&](double Phases::*phase) {
    record_.note_phase(phase, since_start_.seconds(), clock.lap());
  };

  Picture picture(shot.images, job_.strips, job_.encoding, *checkpoint_,
                  options_.timings.empty() ? nullptr : &picture_hash_);
  while (picture.write_next()) continue;
  end_phase(&Phases::write_s);
  const std::vector<Renderers> ranks =
      production.crew.prepare(job_, job_.is_last ? std::move(scene_) : scene_, master_renders_);
  end_phase(&Phases::build_s);
  const Stopwatch frame_clock;
  try {
    shoot(production, job_, ranks, picture);
  } catch (const StoppedEarly&) {
    end_phase(&Phases::trace_s);
    throw;
  }
  end_phase(&Phases::trace_s);
  picture.publish();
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
