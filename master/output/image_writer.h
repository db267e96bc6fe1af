#pragma once

#include <memory>

#include "common/formats/text/named_values.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"
#include "master/output/output_file.h"

namespace mpitrace {

// What a file says of its picture, as far as its format can.
struct ImageHeader {
  Resolution size;
  // The part that it holds.
  Rect window;
  Camera camera{};
  NamedValues notes{};
  // Empty, or a short text that differs for any other picture.
  std::string stamp{};
};

// Puts a format's header and trailer around chunks that were encoded elsewhere.
class ImageWriter {
 public:
  virtual ~ImageWriter() = default;

  // From the top of the picture down.
  virtual void append(const Chunk& chunk) = 0;
  virtual void finish() = 0;
};

// The file must outlive the writer.
std::unique_ptr<ImageWriter> make_image_writer(ImageFormat format, OutputFile& file,
                                               const ImageHeader& header, const Encoding& encoding);

// Of a PPM or .ap file.
std::string text_header(ImageFormat format, const Rect& window);

}  // namespace mpitrace
