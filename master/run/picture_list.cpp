#include "master/run/picture_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "master/output/identity.h"
#include "master/run/describe_settings.h"

namespace mpitrace {

void PictureList::add_scene(const LoadedScene& loaded, std::vector<ImagePath> images) {
  // A picture's files must not depend on which other pictures the run makes.
  NamedValues settings = picture_settings(loaded.settings);
  std::erase_if(settings, [](const auto& each) { return each.first == kFramesSetting; });
  std::string fingerprint = Identity{loaded.inputs, without_defaults(settings)}.fingerprint();
  // plan_of() adds each picture's own camera, since the setting may be "all".
  std::erase_if(settings, [](const auto& each) { return each.first == kCameraSetting; });

  const Scene& scene = loaded.scene;
  for (int view = 0; view < std::ssize(scene.views); ++view)
    pictures_.push_back({static_cast<int>(scenes_.size()), view});
  scenes_.push_back({scene.views,
                     std::move(images),
                     loaded.settings.camera == kAllCameras,
                     {scene.resolution, scene.window(), {}, std::move(settings)},
                     std::move(fingerprint),
                     loaded.changed});
}

PictureRange PictureList::batch_from(int first) const {
  PictureRange batch{first, 1};
  while (batch.end() < size() && !starts_batch(batch.end())) ++batch.count;
  return batch;
}

std::vector<ImagePath> PictureList::images_of(int index) const {
  const SceneOutputs& scene = scene_of(index);
  const View& view = view_of(index);
  if (view.is_frame()) return with_frame_number(scene.images, view.frame);
  return scene.numbers_cameras ? with_camera_number(scene.images, view.camera_index) : scene.images;
}

PicturePlan PictureList::plan_of(int index) const {
  const View& view = view_of(index);
  ImageMetadata metadata = scene_of(index).metadata;
  metadata.camera = view.camera;
  metadata.notes.emplace_back(kCameraSetting, std::to_string(view.camera_index + 1));
  if (view.is_frame()) {
    metadata.notes.emplace_back("frame", std::to_string(view.frame));
    // A stamp is found by a substring search, so it ends with the part of fixed length.
    metadata.stamp =
        fmt::format("mpitrace render frame {} of {}", view.frame, scene_of(index).fingerprint);
  }
  return {images_of(index), std::move(metadata)};
}

std::vector<std::filesystem::path> PictureList::all_paths() const {
  std::vector<std::filesystem::path> paths;
  for (int index = 0; index < size(); ++index) {
    for (const ImagePath& image : images_of(index)) paths.push_back(image.path);
  }
  return paths;
}

std::vector<std::filesystem::path> PictureList::paths_to_check(
    const std::filesystem::path& also_named) const {
  std::vector<std::filesystem::path> paths;
  for (int index = 0; index < size(); ++index) {
    for (const ImagePath& image : images_of(index)) {
      std::error_code unknown;
      if (starts_batch(index) || image.path.filename() == also_named ||
          (!is_skipped(pictures_[index].state) && std::filesystem::exists(image.path, unknown)))
        paths.push_back(image.path);
    }
  }
  return paths;
}

std::vector<std::string> PictureList::describe_files() const {
  std::vector<std::string> names;
  for (PictureRange batch; batch.end() < size();) {
    batch = batch_from(batch.end());
    const std::vector<ImagePath> first = images_of(batch.first);
    const std::vector<ImagePath> last = images_of(batch.end() - 1);
    for (std::size_t i = 0; i < first.size(); ++i) {
      names.push_back(first[i].path);
      if (batch.count > 1) names.back() += " to " + last[i].path.string();
    }
  }
  std::erase(names, kStandardOutput);
  return names;
}

void PictureList::find_finished_frames(const Encoding& encoding) {
  for (int index = 0; index < size(); ++index) {
    if (view_of(index).is_frame())
      pictures_[index].state = examine_frame(plan_of(index), encoding, scene_of(index).changed);
  }
}

int PictureList::count(FrameState state) const {
  return static_cast<int>(std::ranges::count(pictures_, state, &Picture::state));
}

int PictureList::count_skipped() const {
  return static_cast<int>(std::ranges::count_if(pictures_, is_skipped, &Picture::state));
}

}  // namespace mpitrace
