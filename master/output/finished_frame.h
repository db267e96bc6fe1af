#pragma once

#include "master/output/picture_files.h"

namespace mpitrace {

// What --resume concludes from the files that already exist for a frame.
enum class FrameState : std::uint8_t {
  // A file is missing, is incomplete, or comes from another render.
  kToRender,
  // A file has no stamp, and its modification time suggests that it comes from an earlier render.
  // The frame is rendered again.
  kFilesDisagree,
  // All the frame's files are complete, and come from this render.
  kFinished,
  // The files are complete, and the EXR file lists this render's settings. No stamp shows which
  // scene they come from, as in frames of release 0.1.0.
  kSceneUnchecked,
  // The files are complete, but there is neither such a stamp nor an EXR file to check.
  kSceneAndSettingsUnchecked,
};

inline bool is_skipped(FrameState state) { return state >= FrameState::kFinished; }

// Examines the frame's existing files. `scene_changed` is the time of the scene's newest file.
FrameState examine_frame(const PicturePlan& frame, const Encoding& encoding,
                         std::filesystem::file_time_type scene_changed);

}  // namespace mpitrace
