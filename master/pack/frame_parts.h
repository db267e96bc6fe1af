#pragma once

#include "master/pack/lockstep.h"

namespace mpitrace {

// One rank's share of a frame. It may have no records.
struct FramePart {
  FramePlace place;
  // These are the whole frame's.
  std::uint64_t all_records = 0;
  bool is_divided = false;
  // This is the warning that the file is or may be cut short, or else an empty string.
  std::string cut_short;
};

struct FrameParts {
  FramePart first;
  // This is set if the frame to pack is not the first.
  std::optional<FramePart> later;
};

// Finds the first frame and the one that is asked for, and divides each among the ranks. Rank 0
// reads the headers, and all ranks count the lines between them. The call is collective.
FrameParts find_frame_parts(const Lockstep& ranks, const ParticleFile& file, int frame,
                            int threads);

}  // namespace mpitrace
