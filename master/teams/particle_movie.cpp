#include "master/teams/particle_movie.h"

#include "common/base/stop_signals.h"

namespace mpitrace {
namespace {

// Returns the first file of a series that has particles. A run that inserts them starts with none.
// Returns null if the files are of another kind.
const SceneFile* first_of_series(const std::vector<SceneFile>& series, const Options& options) {
  if (series.empty() || !numbers_its_scenes(options)) return nullptr;
  const std::optional<ParticleFormat> format = particle_format_of(series[0].path, options.format);
  if (!format) return nullptr;
  return &*std::ranges::find_if(series.begin(), series.end() - 1, [&](const SceneFile& scene) {
    return !has_only_empty_frames(scene.path, *format);
  });
}

Movie movie_from(LoadedScene loaded, const std::string& path, std::vector<SceneFile> scenes,
                 Remarks told) {
  SampleScene sample = sample_of_particles(loaded, path, scenes);
  return {std::move(scenes), std::move(loaded.particle_sources), std::move(sample),
          std::move(told)};
}

}  // namespace

Movie movie_of_trajectories(const Job& job, LoadedScene loaded, Remarks told) {
  const FrameRange present = loaded.trajectory_frames.value();
  const FrameRange wanted = loaded.settings.frames.value_or(present);
  std::vector<SceneFile> scenes;
  for (int frame = wanted.first; frame <= std::min(wanted.last, present.last);
       frame += wanted.step) {
    if (frame >= present.first) scenes.push_back({job.options.scene, frame, true});
  }
  std::vector<std::string> notes;
  // The frames after the wanted ones have not been looked for, so `present` may end too early.
  if (wanted.first < present.first && !scenes.empty() && wanted.last <= present.last) {
    notes.push_back(fmt::format("--frames {} starts before the first frame, which is {}",
                                wanted.text(), present.first));
  } else {
    select_frames(scenes, loaded.settings.frames, present, notes);
  }

  for (const ParticleSource& source : loaded.particle_sources) {
    if (!source.trajectory) continue;
    for (SceneFile& scene : scenes)
      std::ranges::move(source.trajectory->inputs_of(scene.frame),
                        std::back_inserter(scene.frame_inputs));
    const int frames = source.trajectory->frames();
    if (source.follows_movie() && frames > 1 && frames < scenes.back().frame) {
      notes.push_back(fmt::format("{} ends at frame {}, which the later frames show too",
                                  printable(source.trajectory->file.path_of_frames().string()),
                                  frames));
    }
  }
  for (const std::string& note : notes) print_note(job.options, note);
  return movie_from(std::move(loaded), job.options.scene, std::move(scenes), std::move(told));
}

Movie movie_of_files(const Job& job, SceneList list) {
  const Interruptible interruptible;
  const double start_s = job.since_start.seconds();
  const SceneFile* const first = first_of_series(list.series, job.options);
  if (settings_of(job.options.read_options.flags).looks.frame != Looks::kAllFrames)
    print_note(job.options,
               "--frame picks a frame within each file; --frames picks among the files");
  if (first == nullptr) {
    if (!job.options.legend.empty())
      print_note(job.options,
                 "--legend has no effect: each of these scenes has colours of its own");
    return {std::move(list.scenes)};
  }
  const Options options = options_for_scene(job.options, *first);
  Remarks told;
  std::optional<LoadedScene> loaded =
      load_scene(options, job.make_renderer, told, readers_of_group(job.rank.world, options));
  print_remarks(options, told);
  job.note_phase(&Phases::parse_s, start_s);
  if (!loaded) {
    throw InputError(fmt::format("the movie takes its framing from {}, which cannot be read",
                                 printable(first->path)));
  }
  print_note(options,
             fmt::format("all frames have the framing, radius and colour range of {}; with "
                         "{{name}} in every output, each file would have its own",
                         printable(first->path)));
  job.write_legend(*loaded);
  for (SceneFile& scene : list.scenes) scene.frame_inputs = loaded->files;
  return movie_from(std::move(*loaded), first->path, std::move(list.scenes), std::move(told));
}

}  // namespace mpitrace
