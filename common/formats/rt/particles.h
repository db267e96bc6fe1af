#pragma once

#include "common/formats/particles/particle_file.h"
#include "common/formats/rt/placement.h"

namespace mpitrace {

// Reads the particles lines of a .rt file. Lines with the same file and looks share their
// particles.
class RtParticles {
 public:
  RtParticles(ReadContext& context, const RtMaterials& materials)
      : context_(context), materials_(materials) {}

  void particles(RtLine& line);

  // Loads the files, and adds their particles to the scene. The settings must have been applied.
  void finish();

 private:
  struct Line {
    RtPlacement placement;
    SourceSpan path;
    ParticleFile file{};
    std::vector<Assignment> looks{};
    MaterialPairs pairs{};
  };

  // Returns false if the pair is none of the looks.
  static bool read_look(const Pair& pair, RtLine& line, Line& into);
  // A line's pairs win over `set` lines, and flags over both.
  Looks looks_of(const Line& line) const;

  ReadContext& context_;
  const RtMaterials& materials_;
  std::vector<Line> lines_;
};

}  // namespace mpitrace
