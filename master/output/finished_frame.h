#pragma once

#include "master/output/picture_files.h"

namespace mpitrace {

enum class FrameState : std::uint8_t {
  kToRender,
  // It is rendered again, since a file without a stamp may be of an earlier render.
  kFilesDisagree,
  // All its files are whole, and of this very render.
  kFinished,
  // They are whole and nothing speaks against them, but they cannot prove that much.
  kSceneUnchecked,
  kSceneAndSettingsUnchecked,
};

inline bool is_skipped(FrameState state) { return state >= FrameState::kFinished; }

// What the files under a frame's names are worth. `scene_changed` is the time of its newest file.
FrameState examine_frame(const PicturePlan& frame, std::filesystem::file_time_type scene_changed);

}  // namespace mpitrace
