#include "master/teams/movie.h"

#include "common/base/stop_signals.h"
#include "common/formats/text/words.h"
#include "master/output/folder_listing.h"
#include "master/run/finished_video.h"
#include "master/run/picture_names.h"
#include "master/teams/dealer.h"
#include "master/teams/form_teams.h"

namespace mpitrace {
namespace {

// The master knows only the names that each scene has as one still.
struct SceneNames {
  std::vector<ImagePath> images;
  std::filesystem::path checkpoint;
};

SceneNames names_of(const Options& job_options, const SceneFile& scene) {
  const Options options = options_for_scene(job_options, scene);
  SceneNames names{name_picture(options), {}};
  if (writes_only_files(options)) names.checkpoint = checkpoint_path_of(options, names.images);
  return names;
}

// Gives each output's name to one scene.
class NameOwners {
 public:
  // Throws InputError if another scene has the name. Returns whether the name is new.
  bool add(const std::filesystem::path& path, const SceneFile& scene) {
    const auto [entry, is_new] = owners_.emplace(path, &scene);
    const SceneFile& owner = *entry->second;
    if (&owner == &scene) return is_new;
    throw InputError(fmt::format("{} and {} would both be written to {}; {}", printable(owner.path),
                                 printable(scene.path), printable(path.string()),
                                 owner.frame == scene.frame
                                     ? fmt::format("both are frame {}", scene.frame)
                                     : "put #### into the name after -o"));
  }

 private:
  std::map<std::string, const SceneFile*> owners_;
};

// Locks the files, and returns the scenes that are likely to need rendering.
std::vector<const SceneFile*> claim_movie_files(Job& job, const std::vector<SceneFile>& scenes,
                                                NameOwners& owners) {
  const Options& options = job.options;
  if (options.video.find(kSceneNameField) != std::string::npos)
    throw InputError("a run makes one video, so its name cannot have {name}");
  std::vector<std::filesystem::path> paths;
  std::vector<const SceneFile*> unfinished;
  FolderListing listing;
  std::optional<std::filesystem::path> in_the_way;
  for (const SceneFile& scene : scenes) {
    const auto [images, checkpoint] = names_of(options, scene);
    std::vector<std::filesystem::path> own = paths_of(images);
    const bool has_files = std::ranges::all_of(own, [&](auto& path) { return listing.has(path); });
    if (!has_files || options.if_exists != IfExists::kResume) unfinished.push_back(&scene);
    if (!options.video.empty()) job.video.add(own);
    if (!checkpoint.empty()) own.push_back(checkpoint);
    if (!checkpoint.empty() && listing.has(checkpoint)) in_the_way = checkpoint;
    for (std::filesystem::path& path : own) {
      owners.add(path, scene);
      paths.push_back(std::move(path));
    }
  }
  job.claim(std::move(paths));
  std::error_code gone;
  if (in_the_way && options.if_exists == IfExists::kRefuse &&
      options.checkpoint_every_s < Options::kNever && std::filesystem::exists(*in_the_way, gone))
    refuse_checkpoint(*in_the_way);
  return unfinished;
}

std::set<std::filesystem::path> names_of_reports(const Options& options) {
  std::set<std::filesystem::path> names;
  for (const std::filesystem::path& path : reports_to_write(options)) names.insert(path.filename());
  return names;
}

// Returns the real paths of the scenes that a report might replace.
std::set<std::filesystem::path> scenes_named_as_reports(const Options& options,
                                                        const std::vector<SceneFile>& scenes) {
  const std::set<std::filesystem::path> names = names_of_reports(options);
  std::set<std::filesystem::path> real_paths;
  for (const SceneFile& scene : scenes) {
    std::error_code missing;
    if (names.contains(std::filesystem::path(scene.path).filename()))
      real_paths.insert(std::filesystem::canonical(scene.path, missing));
  }
  return real_paths;
}

// Each leader checks its own pictures' files. This covers the first of them, and the reports.
void check_movie_outputs(const Job& job, const std::vector<SceneFile>& scenes) {
  const Options& options = job.options;
  const std::set<std::filesystem::path> report_names = names_of_reports(options);
  std::vector<std::filesystem::path> paths;
  for (const SceneFile& scene : scenes) {
    const bool is_first = &scene == scenes.data();
    if (!is_first && options.preview.empty() && options.trace.empty()) break;
    for (const std::filesystem::path& path : paths_of(names_of(options, scene).images)) {
      if (is_first || report_names.contains(path.filename())) paths.push_back(path);
    }
  }
  job.check_outputs(std::move(paths), scenes_named_as_reports(options, scenes));
}

// Reads the largest of a few of the scenes, since only that tells which folders their includes and
// images are in, and how much memory they take.
SampleScene read_sample(const Job& job, const std::vector<const SceneFile*>& scenes) {
  constexpr std::size_t kMaxCompared = 32;
  const SceneFile* largest = nullptr;
  std::uintmax_t largest_size = 0;
  const std::size_t count = std::min(kMaxCompared, scenes.size());
  for (std::size_t i = 1; i <= count; ++i) {
    const SceneFile* const scene = scenes[i * scenes.size() / count - 1];
    std::error_code no_regular_file;
    const std::uintmax_t size = std::filesystem::file_size(scene->path, no_regular_file);
    if (no_regular_file || size <= largest_size) continue;
    largest = scene;
    largest_size = size;
  }
  if (largest == nullptr) return {};

  SampleScene sample;
  const std::uint64_t peak_before = peak_resident_bytes();
  try {
    const Interruptible interruptible;
    Options options = options_for_scene(job.options, *largest);
    options.read_options.check = false;
    Remarks unused;
    if (const std::optional<LoadedScene> loaded =
            load_scene(options, {}, unused, readers_of_group(job.rank.world, options))) {
      for (const InputFile& file : loaded->files) sample.files.push_back(file.path);
    }
  } catch (const InputError&) {
    // The team that is dealt the scene reports this.
  }
  // A team builds one scene, shares it, and reads the next meanwhile.
  constexpr int kPeakOverReading = 3;
  sample.bytes_needed = kPeakOverReading * (peak_resident_bytes() - peak_before);
  release_free_memory();
  return sample;
}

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
