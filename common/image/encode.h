#pragma once

#include "common/image/encoding.h"
#include "common/image/quantizer.h"

namespace mpitrace {

// Compression works on fixed groups of scanlines. A strip must start at a multiple of the returned
// number of rows, and end at such a multiple or at the bottom of the picture.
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
