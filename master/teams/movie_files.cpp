#include "master/teams/movie_files.h"

#include "common/formats/text/words.h"
#include "master/output/folder_listing.h"
#include "master/run/finished_still.h"
#include "master/run/picture_names.h"

namespace mpitrace {
namespace {

// A scene's files may be from another render. Telling takes a hash of the scene, so a few scenes
// stand for their neighbours.
void add_likely_stale(const Options& options, const std::vector<const SceneFile*>& with_files,
                      std::vector<const SceneFile*>& unfinished) {
  constexpr std::ptrdiff_t kMaxHashed = 8;
  const std::ptrdiff_t count = std::min(kMaxHashed, std::ssize(with_files));
  const auto start_of = [&](std::ptrdiff_t run) {
    return with_files.begin() + run * std::ssize(with_files) / count;
  };
  for (std::ptrdiff_t run = 0; run < count; ++run) {
    if (!find_finished_still(options_for_scene(options, *start_of(run + 1)[-1])))
      unfinished.insert(unfinished.end(), start_of(run), start_of(run + 1));
  }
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

}  // namespace

SceneNames names_of(const Options& job_options, const SceneFile& scene) {
  const Options options = options_for_scene(job_options, scene);
  SceneNames names{name_picture(options), {}};
  if (writes_only_files(options)) names.checkpoint = checkpoint_path_of(options, names.images);
  return names;
}

bool NameOwners::add(const std::filesystem::path& path, const SceneFile& scene) {
  const auto [entry, is_new] = owners_.emplace(path, &scene);
  const SceneFile& owner = *entry->second;
  if (&owner == &scene) return is_new;
  throw InputError(fmt::format("{} and {} would both be written to {}; {}", printable(owner.path),
                               printable(scene.path), printable(path.string()),
                               owner.frame == scene.frame
                                   ? fmt::format("both are frame {}", scene.frame)
                                   : "put #### into the name after -o"));
}

std::vector<const SceneFile*> claim_movie_files(Job& job, const std::vector<SceneFile>& scenes,
                                                NameOwners& owners) {
  const Options& options = job.options;
  if (options.video.find(kSceneNameField) != std::string::npos)
    throw InputError("a run makes one video, so its name cannot have {name}");
  std::vector<std::filesystem::path> paths;
  std::vector<const SceneFile*> unfinished;
  std::vector<const SceneFile*> with_files;
  FolderListing listing;
  std::optional<std::filesystem::path> in_the_way;
  for (const SceneFile& scene : scenes) {
    const auto [images, checkpoint] = names_of(options, scene);
    std::vector<std::filesystem::path> own = paths_of(images);
    const bool has_files = std::ranges::all_of(own, [&](auto& path) { return listing.has(path); });
    (has_files && options.if_exists == IfExists::kResume ? with_files : unfinished)
        .push_back(&scene);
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
  add_likely_stale(options, with_files, unfinished);
  return unfinished;
}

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

}  // namespace mpitrace
