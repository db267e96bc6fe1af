#pragma once

#include "common/formats/assets/decode_image.h"

namespace mpitrace {

inline std::size_t halved_side(std::size_t side) { return std::max<std::size_t>(side / 2, 1); }

// Returns the next MIP level of a 2D image. Each texel is the mean over the area that it covers, so
// an odd row or column is not lost. If `alpha_is_coverage`, colours are weighted by their alpha.
DecodedImage next_mip_level(const DecodedImage& image, bool alpha_is_coverage, int threads);

}  // namespace mpitrace
