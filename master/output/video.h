#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "master/output/manifest.h"
#include "master/output/output_names.h"

// An MP4 file is made by ffmpeg from PNG frames. Unless those are an output too, they lie in a
// folder beside it until it is whole.
namespace mpitrace {

inline constexpr std::string_view kVideoFormat = "mp4";
// The x264 encoder goes no further.
inline constexpr int kMaxVideoSide = 16384;

bool is_video(const std::filesystem::path& path);

std::filesystem::path folder_of_frames(const std::filesystem::path& video);

// Returns the name, with #s, that the video's frames are rendered to.
ImagePath frames_of_video(const std::filesystem::path& video);

// Returns which of a picture's images is the video's frame: the first PNG file whose name does not
// depend on whether its scene moves. Returns -1 if there is none.
int find_video_frame(const std::vector<ImagePath>& images);

// Returns the path of the ffmpeg on PATH. Throws InputError if there is none.
std::filesystem::path find_ffmpeg();

struct VideoPlan {
  std::filesystem::path ffmpeg;
  std::filesystem::path path;
  std::vector<std::filesystem::path> frames;
  double fps = 0;
  std::optional<Manifest> manifest{};
  bool may_add_manifest_file = false;
  // This indexes each picture's files.
  int frame_index = 0;
  bool has_own_frames = true;
  // If this is set, its own frames stay after the encoding.
  bool keeps_frames = false;
  // These are the files of the job's other outputs.
  std::vector<std::filesystem::path> pictures{};

  // Takes the files of one picture.
  void add(const std::vector<std::filesystem::path>& files) {
    frames.push_back(files.at(frame_index));
    pictures.insert(pictures.end(), files.begin(), files.end() - (has_own_frames ? 1 : 0));
  }
};

// Returns what the user should know about the video that these frames make.
std::vector<std::string> notes_on_video(const VideoPlan& plan);

// Encodes the frames, and then removes them if they are its own. Returns false if a stop signal has
// ended the encoding. The frames stay in that case, and if it throws.
bool write_video(const VideoPlan& plan);

// Removes the frames of a finished video whose job was killed before it could.
void remove_used_frames(const std::filesystem::path& video);

}  // namespace mpitrace
