#pragma once

#include "common/formats/particles/legend.h"
#include "common/formats/particles/particle_file.h"

namespace mpitrace {

// What reading a scene has found in one of its particle files. With it, other ranks can read any
// frame without a look at the others.
struct ParticleSource {
  // A packed file has none, and neither has a frame that the reader was led to.
  std::optional<Trajectory> trajectory;
  FirstFrame first;
  Legend legend;

  // Returns whether a movie would show the file's frames in turn.
  bool follows_movie() const { return trajectory && trajectory->fixed_frame == Looks::kAllFrames; }
};

// What the reader of one of a movie's scenes is told about one of its particle files.
struct FrameGuide {
  // Without this, the reader finds the frame itself.
  std::optional<FramePlace> place;
  FirstFrame first;
};

// Returns the value of ReadOptions::frame_guides for a movie's frame, or for another file of a
// series if there is no frame.
std::string encode_guides(std::span<const ParticleSource> sources, std::optional<int> frame);
std::vector<FrameGuide> decode_guides(std::string_view bytes);

}  // namespace mpitrace
