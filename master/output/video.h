#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "master/output/manifest.h"
#include "master/output/output_names.h"

// An MP4 file is made by ffmpeg from PNG frames, which lie in a folder beside it until it is whole.
namespace mpitrace {

inline constexpr std::string_view kVideoFormat = "mp4";

bool is_video(const std::filesystem::path& path);

// Returns the name, with #s, that the video's frames are rendered to.
ImagePath frames_of_video(const std::filesystem::path& video);

// Returns the path of the ffmpeg on PATH. Throws InputError if there is none.
std::filesystem::path find_ffmpeg();

struct VideoPlan {
  std::filesystem::path ffmpeg;
  std::filesystem::path path;
  std::vector<std::filesystem::path> frames;
  double fps = 0;
  std::optional<Manifest> manifest{};
  bool may_add_manifest_file = false;
  // These are the files of the job's other outputs.
  std::vector<std::filesystem::path> pictures{};

  // Takes the files of one picture, of which the video's frame is the last.
  void add(std::vector<std::filesystem::path> files) {
    frames.push_back(std::move(files.back()));
    std::move(files.begin(), files.end() - 1, std::back_inserter(pictures));
  }
};

// Returns what the user should know about the video that these frames make.
std::vector<std::string> notes_on_video(const VideoPlan& plan);

// Encodes the frames, and then removes them. Returns false if a stop signal has ended the encoding.
// The frames stay in that case, and if it throws.
bool write_video(const VideoPlan& plan);

// Removes the frames of a finished video whose job was killed before it could.
void remove_used_frames(const std::filesystem::path& video);

}  // namespace mpitrace
