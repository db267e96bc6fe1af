#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "master/cli/options.h"
#include "master/output/finished_frame.h"
#include "master/run/load_scene.h"

namespace mpitrace {

// The pictures of a run: a shot for each chosen camera, or one shot with all of an animation's
// frames. Both count from 0.
class PictureList {
 public:
  // Throws InputError for outputs that cannot take them.
  PictureList(const Options& options, const LoadedScene& loaded);

  // For --resume, once no other job can write the files.
  void find_finished_frames();

  int count() const { return static_cast<int>(camera_numbers_.size()); }
  int frames() const { return static_cast<int>(states_.size()); }
  // Indexes Scene::cameras.
  int camera(int shot) const { return camera_numbers_[shot]; }
  PicturePlan plan(int shot, int frame) const;
  // Under --resume, those whose files are there.
  std::vector<bool> finished_frames() const;
  int count_frames(FrameState state) const;

  std::vector<ImageFormat> formats() const { return formats_of(images_); }
  // Of every picture.
  std::vector<std::filesystem::path> all_paths() const;
  // Of each shot's first frame.
  std::vector<std::filesystem::path> first_paths() const;
  // Of the other frames' files, those whose names are taken.
  std::vector<std::filesystem::path> later_paths_in_use() const;
  // Of the files, for the user.
  std::vector<std::string> names() const;

 private:
  bool is_animated() const { return !animation_.cameras.empty(); }

  std::vector<ImagePath> images_;
  std::vector<int> camera_numbers_;
  bool names_cameras_;
  std::vector<Camera> cameras_;
  Animation animation_;
  ImageHeader header_;
  // Of what all frames have in common.
  Identity identity_;
  std::filesystem::file_time_type scene_changed_;
  std::vector<FrameState> states_;
};

}  // namespace mpitrace
