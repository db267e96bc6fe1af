#pragma once

#include <filesystem>

#include "master/output/image_writer.h"

namespace mpitrace {

std::unique_ptr<ImageWriter> make_tiff_writer(OutputFile& file, const ImageMetadata& metadata,
                                              const Encoding& encoding);

// Returns the description of a file that such a writer has finished, which holds its stamp. Returns
// an empty string for a file that is truncated, since the directory lies at the end.
std::string read_tiff_description(const std::filesystem::path& path);

}  // namespace mpitrace
