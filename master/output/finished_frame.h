#pragma once

#include "master/output/picture_files.h"

namespace mpitrace {

// What --resume concludes from the files that already exist for a frame.
enum class FrameState : std::uint8_t {
  kToRender,
  // The frame is rendered again, since a file without a stamp may come from an earlier render.
  kFilesDisagree,
  // All the frame's files are complete, and come from this render.
  kFinished,
  // In these two states, the files are complete and nothing contradicts this render, but what the
  // name says could not be checked.
  kSceneUnchecked,
  kSceneAndSettingsUnchecked,
};

inline bool is_skipped(FrameState state) { return state >= FrameState::kFinished; }

// Examines the frame's existing files. `scene_changed` is the time of the scene's newest file.
FrameState examine_frame(const PicturePlan& frame, std::filesystem::file_time_type scene_changed);

}  // namespace mpitrace
