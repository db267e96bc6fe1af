#pragma once

#include "common/formats/input_hash.h"
#include "common/formats/particles/first_frame.h"
#include "common/formats/particles/frame_index.h"
#include "common/formats/particles/read_rows.h"

// Failures here throw InputError, with a message that names the file.
namespace mpitrace {

// A file of particles, with the file that has their coordinates, if that is another.
struct ParticleFile {
  std::filesystem::path path;
  ParticleFormat format = ParticleFormat::kLammps;
  std::filesystem::path coordinates{};

  const std::filesystem::path& path_of_frames() const {
    return coordinates.empty() ? path : coordinates;
  }
};

// All that it takes to read one frame of a ParticleFile.
struct FramePlace {
  Frame atoms;
  std::optional<Frame> coordinates{};

  const Frame& moving() const { return coordinates ? *coordinates : atoms; }
  const std::optional<Affine>& cell() const { return moving().cell ? moving().cell : atoms.cell; }
};

// The frames of a ParticleFile.
struct Trajectory {
  // Finds the wanted frames. Looks::frame gives their range if it asks for just one.
  Trajectory(ParticleFile its_file, int only_frame, IndexRequest request);

  int frames() const { return index().count(); }
  const FrameIndex& index() const { return coordinates ? *coordinates : atoms; }
  // These return the frame that a movie's frame of that number shows.
  const Frame& shown_at(int number) const {
    return index().at(fixed_frame != Looks::kAllFrames ? fixed_frame : number);
  }
  FramePlace place_of(int number) const;
  // Returns what that frame depends on: its own bytes, and the first frame's.
  std::vector<InputFile> inputs_of(int number) const;
  // Returns the warning about a file that is or may be cut short, or an empty string.
  std::string describe_cut() const;
  FramePlace first_place() const;

  ParticleFile file;
  // This is the only frame that is shown, or Looks::kAllFrames.
  int fixed_frame = Looks::kAllFrames;
  FrameIndex atoms;
  std::optional<FrameIndex> coordinates;
};

// Returns the frame's columns that have the names of `wanted`.
Columns columns_in(const ParticleFile& file, const FramePlace& place, const Columns& wanted);

// Returns a note on those of the columns that may change in time but do not follow the coordinates,
// or an empty string.
std::string describe_fixed_columns(const ParticleFile& file, const Columns& columns);

// Does as read_rows() does, with the coordinates put in.
std::uint64_t read_frame(const ParticleFile& file, const FramePlace& place, int threads,
                         Columns& columns, const RowSink& sink);

// Returns what `action` returns, and puts the file's name before the cause of an InputError.
template <class Action>
auto naming_file(const std::filesystem::path& path, const Action& action) try {
  return action();
} catch (const InputError& error) {
  refuse_file(path, error.what());
}

}  // namespace mpitrace
