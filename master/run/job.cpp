#include "master/run/job.h"

#include <unistd.h>

#include "common/formats/text/words.h"
#include "master/report/trace_file.h"
#include "master/run/describe_settings.h"
#include "master/run/finished_still.h"

namespace mpitrace {

Job::Job(CommandLine& line, Rank& its_rank, JobControl& its_control, RendererFactory factory,
         const Stopwatch& clock, RunRecord& its_record)
    : options(line.options),
      leaders_arguments(line.short_form),
      rank(its_rank),
      control(its_control),
      make_renderer(std::move(factory)),
      since_start(clock),
      record(its_record),
      console(report_stream(options)),
      progress(options.progress, console.columns()) {
  record.scene = options.scene;
  note_phase(&Phases::startup_s, 0);
  if (options.video.empty() || options.read_options.check || !options.pack.empty()) return;
  video = {find_ffmpeg(), options.video, {}, options.fps.value_or(kDefaultFps)};
  const std::vector<ImagePath> images = images_to_write(options);
  video.frame_index = find_video_frame(images);
  video.has_own_frames = images.at(video.frame_index).path == frames_of_video(video.path).path;
  video.may_add_manifest_file = may_add_manifest_file(options);
}

Job::~Job() {
  lock_.reset();
  // This fails, as it should, while the folder holds frames.
  if (!video.path.empty()) rmdir(folder_of_frames(video.path).c_str());
}

void Job::claim(std::vector<std::filesystem::path> paths) {
  if (!video.path.empty()) {
    check_writable({video.path}, {});
    const std::filesystem::path folder = folder_of_frames(video.path);
    std::error_code error;
    if (video.has_own_frames) std::filesystem::create_directory(folder, error);
    if (error)
      throw InputError(
          fmt::format("cannot make {}: {}", printable(folder.string()), error.message()));
    paths.push_back(video.path);
  }
  lock_.emplace(paths);
}

void Job::check_outputs(std::vector<std::filesystem::path> paths,
                        const std::set<std::filesystem::path>& real_inputs) const {
  std::ranges::move(reports_to_write(options), std::back_inserter(paths));
  if (!options.video.empty()) paths.emplace_back(options.video);
  check_writable(paths, real_inputs);
}

void Job::write_legend(const LoadedScene& loaded) const {
  if (options.legend.empty()) return;
  std::vector<Legend> legends;
  for (const ParticleSource& source : loaded.particle_sources) {
    if (!source.legend.empty()) legends.push_back(source.legend);
  }
  if (options.read_options.check) return print_note(options, "--legend has no effect with --check");
  if (legends.empty())
    return print_note(options, "--legend has no effect: no particles are coloured by a column");
  check_writable({options.legend}, loaded.real_paths);
  write_file_atomically(options.legend, legend_svg(legends));
  console.print(fmt::format("wrote {}\n", printable(options.legend)));
}

void Job::add_work(WorkRecord work) const {
  record.inputs = work.inputs;
  record.fingerprint = work.fingerprint;
  record.settings = work.settings;
  record.add(std::move(work), kMasterRank);
}

void Job::skip_finished(const Manifest& manifest, const std::vector<std::filesystem::path>& paths,
                        const std::set<std::filesystem::path>& real_inputs) {
  // Another job may be replacing the files, and a killed one may have left part files behind.
  if (!lock_) claim(paths);
  check_outputs(paths, real_inputs);
  if (paths.empty()) {
    video.frames.clear();
    if (!video.keeps_frames) remove_used_frames(video.path);
  }
  const std::string name = paths.empty() ? options.video : paths[0].string();
  console.print(fmt::format("skipping {}, which is finished\n", printable(name)));
  if (!options.preview.empty()) print_note(options, kNothingToPreview);
  WorkRecord skipped = record_of_skipped(options, manifest, since_start.seconds());
  skipped.pictures[0].file = name;
  add_work(std::move(skipped));
  has_report = record.complete = true;
}

void Job::note_phase(double Phases::*phase, double start_s) const {
  const double end_s = since_start.seconds();
  record.phases.*phase += end_s - start_s;
  record.intervals.push_back({phase, start_s, end_s});
}

void Job::show_progress(double done) {
  if (!std::exchange(has_shown_end_, has_shown_end_ || done == 1))
    console.print(progress.update(done, since_start.seconds()));
}

void Job::announce(const std::string& what) const {
  const World& world = rank.world;
  console.print(fmt::format("{}, on {}{}{}\n", what, counted(world.size(), "rank"),
                            record.teams > 1 ? " in " + counted(record.teams, "team") : "",
                            is_simulated() ? " (simulated)" : ""));
  if (options.master_renders == AutoToggle::kOff && world.size() == 1)
    console.print("note: the master renders, since it is the only rank\n");
  if (options.team_size > world.size()) {
    print_note(options, fmt::format("--team-size {} is more than the job's {}", options.team_size,
                                    counted(world.size(), "rank")));
  }
  if (const CoreShare& cores = world.node().share; cores.idle_cores > 0) {
    console.print(
        fmt::format("note: binding leaves {} of the {} cores on rank 0's node idle; start more "
                    "ranks, or use mpirun --bind-to none\n",
                    cores.idle_cores, cores.permitted_cores));
  }
}

void Job::finish(std::vector<std::string> files) {
  show_progress(1);
  record.complete = true;
  if (!video.path.empty() && video.has_own_frames && !files.empty()) files.pop_back();
  for (const std::string& name : files) console.print("wrote " + printable(name) + '\n');
}

ExitStatus Job::make_video() {
  if (video.frames.empty()) return ExitStatus::kSuccess;
  for (const std::string& note : notes_on_video(video)) print_note(options, note);
  const std::string name = printable(video.path.string());
  console.print(fmt::format("encoding {} at {} a second\n", counted(video.frames.size(), "frame"),
                            video.fps));
  // The other ranks have stopped, so ffmpeg may have their cores.
  if (!is_simulated()) bind_thread(rank.world.node().cores);
  const double start_s = since_start.seconds();
  if (video.manifest) {
    NamedValues settings = record.settings;
    std::erase_if(settings, [](const auto& each) { return each.first == kOutputFormatsName; });
    video.manifest->identity = {record.inputs, without_defaults(settings)};
    if (!video.pictures.empty()) video.manifest->pictures = hash_versions(video.pictures);
    video.manifest->checksum = record.checksum_of_pictures();
    video.manifest->pixels = record.resumed_pixels;
    for (const RankRecord& each : record.ranks) video.manifest->pixels += each.stats.pixels;
  }
  record.complete = write_video(video);
  note_phase(&Phases::write_s, start_s);
  if (!record.complete) {
    Console(stderr).print(fmt::format(
        "mpitrace: stopped by a signal while encoding {}; give --resume to go on\n", name));
    return ExitStatus::kStoppedEarly;
  }
  console.print(fmt::format("wrote {}\n", name));
  if (video.has_own_frames && video.keeps_frames) {
    print_note(options,
               fmt::format("{} is kept, so that --resume can add frames if the trajectory grows",
                           printable(folder_of_frames(video.path).string())));
  }
  return ExitStatus::kSuccess;
}

void Job::report() {
  record.mpi_library = World::library_version();
  record.simulated = is_simulated();
  const bool master_renders = record.teams > 1
                                  ? record.ranks[kMasterRank].config.threads > 0
                                  : should_dealer_render(options.master_renders, rank.world.size());
  std::ranges::copy(run_settings(options, master_renders), std::back_inserter(record.settings));
  record.close(since_start.seconds());
  console.print(summary_text(record, options.rank_table));
  for (const auto& [path, format] : options.timings)
    write_file_atomically(path, timings_text(record, format));
  if (!options.trace.empty()) write_file_atomically(options.trace, trace_text(record));
}

}  // namespace mpitrace
