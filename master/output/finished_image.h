#pragma once

#include "master/output/image_writer.h"
#include "master/output/output_names.h"

namespace mpitrace {

// Whether the file has that header's stamp or, in a format without one, its size, and has not been
// cut short.
bool is_finished(const ImagePath& image, const ImageHeader& header);

inline bool keeps_stamp(ImageFormat format) {
  return format != ImageFormat::kPpm && format != ImageFormat::kAp;
}

}  // namespace mpitrace
