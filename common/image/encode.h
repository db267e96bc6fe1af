#pragma once

#include "common/image/encoding.h"
#include "common/image/quantizer.h"

namespace mpitrace {

// Returns the height of the formats' tallest compressed chunk. A strip must start at a multiple of
// that height, and end at such a multiple or at the bottom of the picture.
int strip_alignment(const Encoding& encoding);

// Encodes strips in every output format. Threads may share an encoder. The files' bytes do not
// depend on how a picture is cut into strips.
class StripEncoder {
 public:
  explicit StripEncoder(const Encoding& encoding);

  Strip encode(const PixelRows& pixels) const;

 private:
  std::vector<Chunk> encode_as(ImageFormat format, const PixelRows& pixels) const;

  Encoding encoding_;
  Quantizer quantizer_;
};

}  // namespace mpitrace
