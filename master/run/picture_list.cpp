#include "master/run/picture_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "master/run/describe_settings.h"
#include "master/run/finished_still.h"
#include "master/run/picture_names.h"

namespace mpitrace {

SceneSummary summarize(const LoadedScene& loaded, const Options& options) {
  const Scene& scene = loaded.scene;
  SceneSummary summary{scene.resolution,
                       scene.window(),
                       scene.views,
                       picture_settings(loaded.settings),
                       loaded.settings.encoding,
                       loaded.settings.camera == kAllCameras,
                       loaded.inputs,
                       loaded.changed,
                       {}};
  summary.encoding.channels = loaded.settings.params.channels;
  // An animation's frames have stamps, and one reading of the scene serves them all.
  if (!scene.views[0].is_frame() || options.read_options.only_frame) summary.files = loaded.files;
  return summary;
}

PictureList::PictureList(SceneSummary scene, const Options& options)
    : scene_(std::move(scene)),
      options_(options),
      states_(scene_.views.size(), FrameState::kToRender) {
  scene_.encoding.formats = formats_of(images_to_write(options));
  // A picture's files must not depend on which other pictures the run makes.
  NamedValues settings = scene_.settings;
  std::erase_if(settings, [](const auto& each) { return each.first == kFramesSetting; });
  fingerprint_ = Identity{scene_.inputs, without_defaults(settings)}.fingerprint();
  // plan_of() adds each picture's own camera, since the setting may be "all".
  std::erase_if(settings, [](const auto& each) { return each.first == kCameraSetting; });
  // In a picture's notes, "frame" is the picture's own number.
  std::erase(settings, NamedValues::value_type(kFrameSetting, "all"));
  for (auto& [name, value] : settings) {
    if (name == kFrameSetting) name = "particle-frame";
  }
  metadata_ = {scene_.size, scene_.window, {}, std::move(settings)};
}

SceneSummary PictureList::frame_alone(int index) const {
  const View& view = scene_.views[index];
  SceneSummary alone{scene_.size,   scene_.window,  {view}, scene_.settings, scene_.encoding, false,
                     scene_.inputs, scene_.changed, {}};
  for (auto& [name, value] : alone.settings) {
    if (name == kFramesSetting) value = FrameRange{view.frame, view.frame}.text();
  }
  return alone;
}

std::vector<ImagePath> PictureList::images_of(int index) const {
  const View& view = scene_.views[index];
  if (view.is_frame()) return name_picture(options_, view.frame);
  return scene_.numbers_cameras ? name_picture(options_, {}, view.camera_index)
                                : name_picture(options_);
}

PicturePlan PictureList::plan_of(int index) const {
  const View& view = scene_.views[index];
  PicturePlan plan{images_of(index), metadata_};
  ImageMetadata& metadata = plan.metadata;
  metadata.camera = view.camera;
  metadata.notes.emplace_back(kCameraSetting, std::to_string(view.camera_index + 1));
  if (view.is_frame()) {
    metadata.notes.emplace_back("frame", std::to_string(view.frame));
    // A stamp is found by a substring search, so it ends with the part of fixed length.
    metadata.stamp = fmt::format("mpitrace render frame {} of {}", view.frame, fingerprint_);
  }
  if (!scene_.files.empty() && writes_only_files(options_)) {
    plan.manifest = {hash_request(options_),
                     identity(),
                     view.camera_index,
                     view.frame,
                     static_cast<std::uint64_t>(scene_.window.pixels()),
                     {},
                     options_.scene,
                     scene_.files};
    plan.may_add_manifest_file = may_add_manifest_file(options_);
  }
  return plan;
}

std::vector<std::filesystem::path> PictureList::all_paths() const {
  std::vector<std::filesystem::path> paths;
  for (int index = 0; index < size(); ++index)
    std::ranges::move(paths_of(images_of(index)), std::back_inserter(paths));
  return paths;
}

std::vector<std::filesystem::path> PictureList::paths_to_check(
    const std::filesystem::path& also_named) const {
  std::vector<std::filesystem::path> paths;
  for (int index = 0; index < size(); ++index) {
    for (const ImagePath& image : images_of(index)) {
      std::error_code unknown;
      if (index == 0 || !is_animation() || image.path.filename() == also_named ||
          (!is_skipped(states_[index]) && std::filesystem::exists(image.path, unknown)))
        paths.push_back(image.path);
    }
  }
  return paths;
}

std::vector<std::string> describe_range(const std::vector<ImagePath>& first,
                                        const std::vector<ImagePath>& last) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i].path == kStandardOutput) continue;
    names.push_back(first[i].path);
    if (last[i].path != first[i].path) names.back() += " to " + last[i].path.string();
  }
  return names;
}

std::vector<std::string> PictureList::describe_files() const {
  std::vector<std::string> names;
  for (PictureRange batch; batch.end() < size();) {
    batch = batch_from(batch.end());
    std::ranges::move(describe_range(images_of(batch.first), images_of(batch.end() - 1)),
                      std::back_inserter(names));
  }
  return names;
}

void PictureList::find_finished() {
  for (int index = 0; index < size(); ++index) {
    if (is_animation()) {
      states_[index] = examine_frame(plan_of(index), encoding(), scene_.changed);
      continue;
    }
    const std::optional<Manifest> manifest = read_manifest(images_of(index));
    if (!manifest || manifest->identity != identity() ||
        manifest->camera != scene_.views[index].camera_index)
      continue;
    states_[index] = FrameState::kFinished;
    checksums_[index] = manifest->checksum;
  }
}

std::string PictureList::checksum_of(int index) const {
  const auto found = checksums_.find(index);
  return found == checksums_.end() ? "" : found->second;
}

int PictureList::count(FrameState state) const {
  return static_cast<int>(std::ranges::count(states_, state));
}

int PictureList::count_skipped() const {
  return static_cast<int>(std::ranges::count_if(states_, is_skipped));
}

}  // namespace mpitrace
