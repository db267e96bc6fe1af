#include "master/teams/movie.h"

#include "common/formats/text/words.h"
#include "master/run/finished_video.h"
#include "master/run/picture_names.h"
#include "master/teams/dealer.h"
#include "master/teams/form_teams.h"
#include "master/teams/movie_files.h"

namespace mpitrace {
namespace {

std::vector<Team> choose_movie_teams(Job& job, const Movie& movie,
                                     const std::vector<const SceneFile*>& unfinished) {
  const World& world = job.rank.world;
  const double start_s = job.since_start.seconds();
  const bool needs_sample = world.size() > 1 && unfinished.size() > 1 &&
                            (job.options.team_size == 0 || world.group().spans_nodes());
  SampleScene sample = movie.sample   ? *movie.sample
                       : needs_sample ? read_sample(job, unfinished)
                                      : SampleScene{};
  job.note_phase(&Phases::parse_s, start_s);
  for (const SceneFile& scene : movie.scenes) sample.files.emplace_back(scene.path);
  return choose_teams(job, TeamWork::kScenes, std::max(1, static_cast<int>(unfinished.size())),
                      sample.files, sample.bytes_needed);
}

Deal deal_of(const Movie& movie, int index) {
  Deal deal{.scene = movie.scenes[index]};
  SceneFile& scene = deal.scene;
  if (!movie.particle_sources.empty()) {
    scene.frame_guides =
        encode_guides(movie.particle_sources,
                      scene.is_trajectory_frame ? std::optional(scene.frame) : std::nullopt);
  }
  return deal;
}

std::string list_bad_scenes(const std::vector<SceneFile>& scenes, const std::vector<int>& bad,
                            bool is_check) {
  std::string text = fmt::format("mpitrace: error: {} of {} could not be {}:\n", bad.size(),
                                 counted(scenes.size(), "scene"), is_check ? "read" : "rendered");
  for (const int index : bad) {
    const SceneFile& scene = scenes[index];
    text += fmt::format("  {}{}\n", printable(scene.path),
                        scene.is_trajectory_frame ? fmt::format(", frame {}", scene.frame) : "");
  }
  return text;
}

// Returns the first and the last file of each output, for the report.
std::vector<std::string> describe_movie_files(const Job& job,
                                              const std::vector<SceneFile>& scenes) {
  const std::vector<PictureRecord>& pictures = job.record.pictures;
  const std::vector<ImagePath> first = names_of(job.options, scenes.front()).images;
  if (pictures.size() == scenes.size() &&
      (first.empty() ||
       std::ranges::count(pictures, first[0].path.string(), &PictureRecord::file) > 0))
    return describe_range(first, names_of(job.options, scenes.back()).images);
  return {fmt::format("{} of {}", counted(pictures.size(), "picture"),
                      counted(scenes.size(), "scene"))};
}

}  // namespace

ExitStatus render_movie(Job& job, const Movie& movie) {
  const std::vector<SceneFile>& scenes = movie.scenes;
  const bool is_trajectory = scenes[0].is_trajectory_frame;
  job.video.keeps_frames = is_trajectory;
  const Options& options = job.options;
  const double start_s = job.since_start.seconds();
  std::vector<const SceneFile*> unfinished;
  NameOwners owners;
  if (options.read_options.check) {
    for (const SceneFile& scene : scenes) unfinished.push_back(&scene);
  } else {
    unfinished = claim_movie_files(job, scenes, owners);
    check_movie_outputs(job, scenes);
  }
  job.note_phase(&Phases::startup_s, start_s);
  const double claimed_s = job.since_start.seconds();
  if (const auto finished = find_finished_video(options, scenes, job.video.pictures)) {
    job.note_phase(&Phases::parse_s, claimed_s);
    job.skip_finished(*finished, {}, {});
    return ExitStatus::kSuccess;
  }
  job.video.may_add_manifest_file = true;
  const std::vector<Team> teams = choose_movie_teams(job, movie, unfinished);
  job.announce(
      fmt::format("{}{}: {}", printable(scenes.front().path),
                  scenes.size() > 1 && !is_trajectory ? " to " + printable(scenes.back().path) : "",
                  counted(scenes.size(), is_trajectory ? "frame" : "scene")));

  const DealingResult result = deal_pictures(
      job, teams,
      {.work = TeamWork::kScenes,
       .finished = std::vector<bool>(scenes.size()),
       .deal_of = [&](int index) { return deal_of(movie, index); },
       .checkpoint_of = [&](int index) { return names_of(options, scenes[index]).checkpoint; },
       .claim =
           [&](const Claim& claim) {
             std::vector<std::filesystem::path> paths;
             for (const std::string& path : claim.paths) {
               if (owners.add(path, scenes[claim.picture])) paths.emplace_back(path);
             }
             job.lock().add(paths);
           },
       .told = movie.told});
  job.has_report = !options.read_options.check;
  if (result.skipped > 0)
    job.console.print(fmt::format("skipped {}\n", counted(result.skipped, "finished frame")));
  if (!result.bad.empty()) {
    job.closing_error = list_bad_scenes(scenes, result.bad, options.read_options.check);
    if (!job.video.frames.empty())
      print_note(options,
                 "there is no video until all its frames are whole; --resume keeps those that are");
  }
  if (result.has_work_left) return ExitStatus::kStoppedEarly;
  if (!result.bad.empty()) return ExitStatus::kBadInput;
  if (options.read_options.check) {
    job.console.print("no errors\n");
  } else {
    if (!options.video.empty())
      job.video.manifest = manifest_of_video(options, scenes, job.video.frames);
    std::vector<std::string> files = describe_movie_files(job, scenes);
    if (result.rendered == 0) files.clear();
    for (std::string& range : files) range.insert(0, result.skipped > 0 ? "the rest of " : "");
    job.finish(std::move(files));
  }
  return ExitStatus::kSuccess;
}

}  // namespace mpitrace
