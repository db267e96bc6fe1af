#pragma once

#include "worker/render/tracer.h"

namespace mpitrace {

// Paints each pixel of `cells` over a square of pixels, `across` wide.
std::unique_ptr<Tracer> enlarge(std::unique_ptr<Tracer> cells, int across);

}  // namespace mpitrace
