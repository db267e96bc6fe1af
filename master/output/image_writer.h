#pragma once

#include <memory>

#include "common/image/encoding.h"
#include "common/scene/scene.h"
#include "master/output/output_file.h"

namespace mpitrace {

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
                                               Resolution size, const Encoding& encoding);

}  // namespace mpitrace
