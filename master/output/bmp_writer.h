#pragma once

#include "master/output/image_writer.h"

namespace mpitrace {

// Returns all of a BMP file that comes before its pixels. Throws InputError if the file would be
// too large for the format.
std::string bmp_header(const Rect& window, const Encoding& encoding);

std::unique_ptr<ImageWriter> make_bmp_writer(OutputFile& file, const ImageMetadata& metadata,
                                             const Encoding& encoding);

}  // namespace mpitrace
