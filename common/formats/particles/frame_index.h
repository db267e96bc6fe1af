#pragma once

#include "common/formats/particles/scanners.h"
#include "common/formats/settings/settings.h"

namespace mpitrace {

// Returns the format that the file's name stands for.
std::optional<ParticleFormat> particle_format_by_name(const std::filesystem::path& path);

// Returns whether a PLY file has positions and no faces. One that cannot be read has not.
bool is_point_cloud(const std::filesystem::path& path);

// Some of a file's frames, found in one pass.
struct FrameIndex {
  // These are frame 1, first(), the wanted ones, and the last that was seen, in order.
  std::vector<Frame> frames;
  // If this is not set, the file has not been read beyond the last of the frames.
  bool is_complete = false;
  // This says why a last frame is left out, or is empty.
  std::string cut_short;
  // This says why the file may be cut short although no frame is left out, or is empty.
  std::string doubt;
  // This is the hash of the file, if all of it has been seen.
  std::optional<std::uint64_t> whole_hash;

  int count() const { return frames.back().number; }
  // Returns the first frame that has particles. A run that inserts them starts with none. Under
  // IndexRequest::may_be_empty no frame may have any, and then this is the last.
  const Frame& first() const {
    return *std::ranges::find_if(frames.begin(), frames.end() - 1, &Frame::records);
  }
  // Returns a wanted frame, or the last for a number beyond it.
  const Frame& at(int number) const;
};

struct IndexRequest {
  // The search ends after the last of these, if it has found any particles by then.
  FrameRange wanted;
  bool may_be_empty = false;
  // These two are those of the FileCursor.
  std::function<void(std::uint64_t)> check_count{};
  FileCursor::LineCounter count_lines{};
  // This is called for each frame that is kept.
  std::function<void(const Frame&, const std::vector<LineMark>&)> note_marks{};
};

// Returns whether the file is whole, and none of its frames has a particle.
bool has_only_empty_frames(const std::filesystem::path& path, ParticleFormat format);

// Both throw InputError with the bare cause. The second is for a .dcd or .xtc file.
FrameIndex index_frames(const std::filesystem::path& path, ParticleFormat format,
                        const IndexRequest& request);
FrameIndex index_coordinates(const std::filesystem::path& path, const IndexRequest& request);

}  // namespace mpitrace
