#pragma once

#include "common/formats/particles/frame.h"
#include "common/formats/particles/outline.h"
#include "common/math/box.h"

namespace mpitrace {

// What a file's first frame decides for all its frames, so that a movie does not flicker.
struct FirstFrame {
  // These are the columns that are read.
  Columns columns;
  std::optional<Affine> cell;
  // See SpacingProbes. The core and the outline are less origin_of(columns).
  double spacing = 0;
  Box core;
  // This holds the particles of framing_selection(), and so may be empty.
  Outline selected;
  Outline all;
};

}  // namespace mpitrace
