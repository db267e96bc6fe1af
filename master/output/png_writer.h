#pragma once

#include "master/output/image_writer.h"

namespace mpitrace {

std::unique_ptr<ImageWriter> make_png_writer(OutputFile& file, const ImageMetadata& metadata,
                                             const Encoding& encoding);

}  // namespace mpitrace
