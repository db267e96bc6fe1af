#pragma once

#include <memory>

#include "common/formats/text/named_values.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"
#include "master/output/output_file.h"

namespace mpitrace {

// A picture's metadata. Each format stores as much of it as it can.
struct ImageMetadata {
  Resolution size;
  // The part of the picture that the file holds.
  Rect window;
  Camera camera{};
  // The settings and the frame number, which EXR stores as attributes `mpitrace:NAME`.
  NamedValues notes{};
  // The stamp of an animation's frame. It is empty for a still.
  std::string stamp{};
};

// Puts a format's header and trailer around chunks that were encoded elsewhere.
class ImageWriter {
 public:
  virtual ~ImageWriter() = default;

  // Chunks must come in order, from the top of the picture down. Returns the offset in the file at
  // which the chunk's bytes lie.
  virtual std::uint64_t append(const Chunk& chunk) = 0;
  virtual void finish() = 0;
};

// The file must outlive the writer. Throws InputError if the picture is too large for the format.
std::unique_ptr<ImageWriter> make_image_writer(ImageFormat format, OutputFile& file,
                                               const ImageMetadata& metadata,
                                               const Encoding& encoding);

// Returns the header of a PPM or .ap file.
std::string text_header(ImageFormat format, const Rect& window, PixelLayout layout);

// Returns the picture's density in pixels to the metre, or 0 if it has none.
std::uint32_t pixels_per_metre(const Encoding& encoding);

}  // namespace mpitrace
