#pragma once

#include "common/formats/gltf/document.h"

namespace mpitrace {

// Loads a glTF file's images, and converts its references to them.
class GltfTextures {
 public:
  explicit GltfTextures(GltfDocument& document) : document_(document) {}

  // Converts a textureInfo, with its sampler and its transform. The result's `uv_set` is the file's
  // number, and its image is kNoTexture if there is none. Throws InputError.
  ImageLookup lookup_of(const GltfValue& info, MapRole role);

 private:
  TextureNumber image_of(const GltfValue& index, MapRole role);

  GltfDocument& document_;
  // The key has an image's index.
  std::map<std::pair<std::size_t, ImageUse>, TextureNumber> images_;
};

// The file's v axis points down, and ours points up.
inline double flipped_v(double v) { return 1 - v; }

}  // namespace mpitrace
