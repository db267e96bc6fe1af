#pragma once

#include <cstddef>
#include <span>

#include "worker/shade/built_scene.h"

// A stage as one run of bytes that holds no address, so that ranks can share it.
namespace mpitrace {

std::size_t flattened_size(const BuiltScene& built);

// `image` must start a cache line, here and below.
void flatten(const BuiltScene& built, std::byte* image);

// The stage's tables lie in the image, which must outlive it.
BuiltScene view_flattened(const std::byte* image);

}  // namespace mpitrace
