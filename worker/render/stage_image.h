#pragma once

#include <cstddef>
#include <span>

#include "worker/shade/stage.h"

// A stage as one run of bytes that holds no address, so that ranks can share it.
namespace mpitrace {

std::size_t stage_bytes(const Stage& stage);

// `image` must start a cache line, here and below.
void write_stage(const Stage& stage, std::byte* image);

// The stage's tables lie in the image, which must outlive it.
Stage view_stage(const std::byte* image);

}  // namespace mpitrace
