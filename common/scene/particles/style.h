#pragma once

#include <array>
#include <optional>

#include "common/scene/particles/selection.h"

namespace mpitrace {

// A colour as 0xRRGGBB.
using PackedColour = std::uint32_t;

// The kernel squares lengths in floats.
inline constexpr float kMaxParticleSize = 1e17F;

// A particle as it is shown.
struct Particle {
  std::array<float, 3> centre;
  float radius;
  PackedColour colour;
};

// The radius or the colour of the particles that have one label.
template <class Result>
struct LabelRule {
  std::uint32_t column = 0;
  Value label = 0;
  Result result{};
};

// Turns rows into particles. A particle gets the result of a rule for one of its labels, or else
// what its columns give, or else the plain radius or colour.
struct ParticleStyle {
  // The rules of each list are for one column, and are sorted. A later list wins.
  template <class Result>
  using RuleLists = std::vector<std::vector<LabelRule<Result>>>;

  struct RadiusColumn {
    ColumnReader column;
    double scale = 1;
  };
  struct ColourColumns {
    // With a colour map, only the first is used. Otherwise they are red, green and blue.
    std::array<ColumnReader, 3> columns{};
    // The ends of this range get the map's ends, or the levels 0 and 255.
    ValueRange range;
  };

  Selection selection;
  float radius = 0;
  std::optional<RadiusColumn> radius_column;
  RuleLists<float> radius_rules;
  // A missing value gets this colour too.
  PackedColour colour = 0;
  std::optional<ColourColumns> colour_columns;
  std::vector<PackedColour> colour_map;
  RuleLists<PackedColour> colour_rules;

  // Writes a particle for each row. One that is not shown gets the radius 0: it is not selected, or
  // has no positive radius.
  void apply(RowSpan rows, Particle* particles) const;
  // Returns a bound on the radii of rows whose columns lie within these ranges.
  double max_radius(std::span<const ValueRange> ranges) const;
};

}  // namespace mpitrace
