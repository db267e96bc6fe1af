#pragma once

#include "common/image/encoding.h"
#include "common/image/quantizer.h"

namespace mpitrace {

// Compression works on fixed groups of scanlines. A strip starts at a multiple of this many, and
// ends at one or at the bottom of the picture.
int strip_alignment(const Encoding& encoding);

// Safe to share between threads. The files' bytes do not depend on how a picture is cut in strips.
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
