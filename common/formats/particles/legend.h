#pragma once

#include <string>

#include "common/scene/particles/style.h"

namespace mpitrace {

// What the colours of some particles mean.
struct Legend {
  std::string title;
  // If there is a colour map, the ends of `range` get its ends.
  std::vector<PackedColour> colour_map;
  ValueRange range;
  std::vector<std::pair<std::string, PackedColour>> keys;

  bool empty() const { return colour_map.empty() && keys.empty(); }
};

// Draws the legends one below the other.
std::string legend_svg(std::span<const Legend> legends);

}  // namespace mpitrace
