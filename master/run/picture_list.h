#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "master/output/finished_frame.h"
#include "master/run/load_scene.h"

namespace mpitrace {

// All that a writer must know of a scene. It lacks the shapes, so it is small enough to send with
// each frame.
struct SceneSummary {
  Resolution size;
  Rect window;
  std::vector<View> views;
  NamedValues settings;
  // The formats are not filled in.
  Encoding encoding;
  bool numbers_cameras = false;
  std::string inputs;
  std::filesystem::file_time_type changed;
  // These are empty for pictures that get no manifest.
  std::vector<InputFile> files;
};

SceneSummary summarize(const LoadedScene& loaded, const Options& options);

// Consecutive entries of a PictureList.
struct PictureRange {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
  bool operator==(const PictureRange&) const = default;
};

// A scene's pictures, one for each of its views, in the order in which they are rendered. Stills
// and frames are entries alike.
class PictureList {
 public:
  // The options must outlive the list.
  PictureList(SceneSummary scene, const Options& options);

  int size() const { return static_cast<int>(states_.size()); }
  const SceneSummary& scene() const { return scene_; }
  const Encoding& encoding() const { return scene_.encoding; }
  Identity identity() const { return {scene_.inputs, without_defaults(scene_.settings)}; }
  bool is_animation() const { return scene_.views[0].is_frame(); }

  // Returns the pictures from `first` on that share a batch: the following frames of an animation,
  // or a still alone, since its item buffer is built for its own eye.
  PictureRange batch_from(int first) const { return {first, is_animation() ? size() - first : 1}; }

  // Returns the summary that a run with --frames for just that frame would have.
  SceneSummary frame_alone(int index) const;

  // These throw as name_picture() does.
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

  // Sets each picture's state from the files that an earlier job left: a frame's by its stamps, and
  // a still's by its manifest. The caller must hold the OutputLock.
  void find_finished();
  FrameState state_of(int index) const { return states_[index]; }
  // Returns the checksum of a finished picture, if its manifest has told it.
  std::string checksum_of(int index) const;
  int count(FrameState state) const;
  int count_skipped() const;

 private:
  SceneSummary scene_;
  const Options& options_;
  std::vector<FrameState> states_;
  std::map<int, std::string> checksums_;
  ImageMetadata metadata_;
  // This goes into the frames' stamps. It leaves out the --frames setting, so that a frame has the
  // same stamp whichever range of frames a job renders.
  std::string fingerprint_;
};

// Returns names such as "f01.png to f99.png" for the files of consecutive pictures.
std::vector<std::string> describe_range(const std::vector<ImagePath>& first,
                                        const std::vector<ImagePath>& last);

}  // namespace mpitrace
