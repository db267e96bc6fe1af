#pragma once

#include "common/formats/rt/materials.h"

namespace mpitrace {

// Where a mesh or particles line puts its file's contents.
struct RtPlacement {
  // Reads what follows the path, up to the first pair.
  explicit RtPlacement(RtLine& line);

  // Returns false, and changes nothing, if the field is not fit=.
  bool read_pair(SourceSpan field);

  // `box` holds the contents, in their own space.
  Affine to_world(const Box& box, const Conventions& conventions) const;
  // Throws SyntaxError if they would come out too large or too small.
  void check_size(const Box& box, const Conventions& conventions) const;

  Vec3 position;
  Affine orientation;
  double scale = 1;
  // If this is positive, the longest side becomes `fit` times `scale`, and the contents stand on
  // `position`. Otherwise their own origin goes there.
  double fit = 0;
  Rgb colour = Rgb::grey(1);
  SourceSpan place;
};

}  // namespace mpitrace
