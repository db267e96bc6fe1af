#pragma once

#include <optional>

#include "common/formats/tachyon/images.h"

namespace mpitrace {

// What a texture's TexFunc makes of the texture's colour.
struct TextureFunction {
  // The function's own colours replace the texture's, even where an image is missing.
  bool replaces_colour = false;
  std::optional<ProjectedTexture> projected{};
};

// Reads from the keyword TexFunc to the end of its parameters.
TextureFunction read_texture_function(TachyonWords& words, TachyonImages& images,
                                      ReadContext& context);

}  // namespace mpitrace
