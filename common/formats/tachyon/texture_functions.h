#pragma once

#include <optional>

#include "common/formats/tachyon/images.h"

namespace mpitrace {

// What a texture's TexFunc makes of the texture's colour.
struct TextureFunction {
  // If this is set, the texture's colour becomes white, which `projected` then multiplies. A
  // missing image leaves it white.
  bool replaces_colour = false;
  std::optional<ProjectedTexture> projected{};
};

// Reads from the keyword TexFunc to the end of its parameters.
TextureFunction read_texture_function(TachyonWords& words, TachyonImages& images,
                                      ReadContext& context);

}  // namespace mpitrace
