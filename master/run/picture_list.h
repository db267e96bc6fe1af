#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "master/output/finished_frame.h"
#include "master/run/load_scene.h"

namespace mpitrace {

// Consecutive entries of a PictureList.
struct PictureRange {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
  bool operator==(const PictureRange&) const = default;
};

// All the pictures of a run, in the order in which they are rendered. Stills and frames are entries
// alike, and each entry names its own scene.
class PictureList {
 public:
  struct Picture {
    // Scenes count from 0, in the order in which they were added.
    int scene = 0;
    // This indexes that scene's Scene::views.
    int view = 0;
    FrameState state = FrameState::kToRender;
  };

  // Appends a picture for each of the scene's views. Their files are `images`, with the frame's
  // number put in for an animation, or the camera's under --camera all.
  void add_scene(const LoadedScene& loaded, std::vector<ImagePath> images);

  int size() const { return static_cast<int>(pictures_.size()); }
  const Picture& operator[](int index) const { return pictures_[index]; }

  // Returns the pictures from `first` on that share a built scene: the following frames of its
  // animation, or a still alone, since a still's geometry is built around its own eye.
  PictureRange batch_from(int first) const;

  // These throw InputError if a picture that needs a number in its name goes to standard output.
  std::vector<ImagePath> images_of(int index) const;
  PicturePlan plan_of(int index) const;
  std::vector<std::filesystem::path> all_paths() const;

  // Returns the paths to give check_writable(). A batch's later frames are in the same folders as
  // its first, so they are listed only if they would replace an existing file, or if their
  // file name is `also_named`, which another output has.
  std::vector<std::filesystem::path> paths_to_check(
      const std::filesystem::path& also_named = {}) const;

  // Returns the files' names for a message, with a batch of frames as "FIRST to LAST".
  std::vector<std::string> describe_files() const;

  // Sets each frame's state from the files that an earlier job left. The caller must hold the
  // OutputLock. Stills have no stamps; the checkpoint counts those that are finished.
  void find_finished_frames(const Encoding& encoding);
  int count(FrameState state) const;
  int count_skipped() const;

 private:
  // What the pictures of one scene have in common.
  struct SceneOutputs {
    std::vector<View> views;
    std::vector<ImagePath> images;
    bool numbers_cameras = false;
    ImageMetadata metadata;
    // This goes into the frames' stamps. It leaves out the --frames setting, so that a frame has
    // the same stamp whichever range of frames a job renders.
    std::string fingerprint;
    std::filesystem::file_time_type changed;
  };

  const SceneOutputs& scene_of(int index) const { return scenes_[pictures_[index].scene]; }
  const View& view_of(int index) const { return scene_of(index).views[pictures_[index].view]; }
  bool starts_batch(int index) const {
    return pictures_[index].view == 0 || !view_of(index).is_frame();
  }

  std::vector<SceneOutputs> scenes_;
  std::vector<Picture> pictures_;
};

}  // namespace mpitrace
