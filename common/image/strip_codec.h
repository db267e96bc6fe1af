#pragma once

#include "common/image/encoding.h"
#include "common/image/quantizer.h"

namespace mpitrace {

// Returns the height of the formats' tallest compressed chunk. A strip must start at a multiple of
// that height, and end at such a multiple or at the bottom of the picture.
int strip_alignment(const Encoding& encoding);

// Encodes strips in every output format, and decodes them for a preview. Threads may share a codec.
// The files' bytes do not depend on how a picture is cut into strips.
class StripCodec {
 public:
  explicit StripCodec(const Encoding& encoding);

  Strip encode(const PixelRows& pixels) const;
  // Returns the pixels of each chunk of one of the strip's formats. Throws InputError if the strip
  // was not encoded in this way and at this width; the message is worded to follow a file's name.
  std::vector<Raster> decode(const Strip& strip, int width) const;

 private:
  // `index` is the format's in Encoding::formats.
  std::vector<Chunk> encode_as(std::size_t index, const PixelRows& pixels) const;
  Raster decode_chunk(std::size_t index, const Chunk& chunk, int width) const;

  Encoding encoding_;
  // There is one for each format.
  std::vector<Quantizer> quantizers_;
};

}  // namespace mpitrace
