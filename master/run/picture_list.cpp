#include "master/run/picture_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "master/run/describe_settings.h"

namespace mpitrace {

PictureList::PictureList(const Options& options, const LoadedScene& loaded)
    : images_(name_images(options.outputs, options.scene)),
      camera_numbers_(loaded.cameras),
      names_cameras_(loaded.settings.camera == kAllCameras),
      cameras_(loaded.scene.cameras),
      animation_(loaded.scene.animation),
      header_{
          loaded.scene.resolution, loaded.scene.window(), {}, picture_settings(loaded.settings)},
      scene_changed_(loaded.changed),
      states_(std::max<std::size_t>(1, animation_.cameras.size())) {
  // A picture's files are the same whichever others the run makes.
  std::erase_if(header_.notes, [](const auto& note) {
    return note.first == kFramesSetting || note.first == kCameraSetting;
  });
  NamedValues settings = picture_settings(loaded.settings);
  std::erase_if(settings, [](const auto& each) { return each.first == kFramesSetting; });
  identity_ = {loaded.inputs, without_defaults(settings)};
}

void PictureList::find_finished_frames() {
  for (int frame = 0; is_animated() && frame < frames(); ++frame)
    states_[frame] = examine_frame(plan(0, frame), scene_changed_);
}

std::vector<bool> PictureList::finished_frames() const {
  std::vector<bool> finished;
  for (const FrameState state : states_) finished.push_back(is_skipped(state));
  return finished;
}

int PictureList::count_frames(FrameState state) const {
  return static_cast<int>(std::ranges::count(states_, state));
}

PicturePlan PictureList::plan(int shot, int frame) const {
  PicturePlan plan{names_cameras_ ? with_camera_number(images_, camera(shot)) : images_, header_};
  ImageHeader& header = plan.header;
  header.camera = is_animated() ? animation_.cameras[frame] : cameras_[camera(shot)];
  header.notes.emplace_back(kCameraSetting, std::to_string(camera(shot) + 1));
  if (!is_animated()) return plan;

  const int number = animation_.first_frame + frame;
  plan.images = with_frame_number(images_, number);
  header.notes.emplace_back("frame", std::to_string(number));
  // Stamps are found by search, so the part of fixed length ends them.
  header.stamp = fmt::format("mpitrace render frame {} of {}", number, identity_.fingerprint());
  return plan;
}

std::vector<std::filesystem::path> PictureList::all_paths() const {
  std::vector<std::filesystem::path> paths = first_paths();
  for (int frame = 1; frame < frames(); ++frame) {
    for (const ImagePath& image : with_frame_number(images_, animation_.first_frame + frame))
      paths.push_back(image.path);
  }
  return paths;
}

std::vector<std::filesystem::path> PictureList::first_paths() const {
  std::vector<std::filesystem::path> paths;
  for (int shot = 0; shot < count(); ++shot) {
    for (const ImagePath& image : plan(shot, 0).images) paths.push_back(image.path);
  }
  return paths;
}

std::vector<std::filesystem::path> PictureList::later_paths_in_use() const {
  std::vector<std::filesystem::path> paths;
  for (int frame = 1; frame < frames(); ++frame) {
    if (is_skipped(states_[frame])) continue;
    for (const ImagePath& image : with_frame_number(images_, animation_.first_frame + frame)) {
      std::error_code unknown;
      if (std::filesystem::exists(image.path, unknown)) paths.push_back(image.path);
    }
  }
  return paths;
}

std::vector<std::string> PictureList::names() const {
  const std::vector<std::filesystem::path> paths = first_paths();
  std::vector<std::string> names(paths.begin(), paths.end());
  if (frames() > 1) {
    const std::vector<ImagePath> last = plan(0, frames() - 1).images;
    for (std::size_t i = 0; i < names.size(); ++i) names[i] += " to " + last[i].path.string();
  }
  std::erase(names, kStandardOutput);
  return names;
}

}  // namespace mpitrace
