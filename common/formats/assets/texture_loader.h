#pragma once

#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include "common/formats/assets/decode_image.h"
#include "common/formats/limits.h"
#include "common/formats/sources.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"

namespace mpitrace {

// The image formats are named by their files' extensions.
enum class ImageKind : std::uint8_t { kPng, kJpg, kJpeg, kExr };
template <>
inline constexpr std::array kNames<ImageKind> = {"png", "jpg", "jpeg", "exr"};

enum class ImageUse : std::uint8_t { kColours, kHeights };

// Adds images to a scene as textures, each file once. Throws InputError for an unreadable image.
class TextureLoader {
 public:
  TextureLoader(Scene& scene, Sources& sources) : scene_(scene), sources_(sources) {}

  TextureNumber load(const std::filesystem::path& path, ImageUse use);
  TextureNumber add(std::string_view file_bytes, ImageUse use);
  // Adds the image with its values as they are, whatever the output's gamma.
  TextureNumber add(const DecodedImage& image);
  std::size_t texels_left() const {
    return kMaxTexels - std::min(kMaxTexels, scene_.texels.size());
  }
  // Linearises the display-encoded colour textures by the output's gamma, so that the output shows
  // their original values.
  void undo_gamma(Gamma gamma);

 private:
  Scene& scene_;
  Sources& sources_;
  std::map<std::pair<std::filesystem::path, ImageUse>, TextureNumber> loaded_;
  std::vector<Texture> display_encoded_;
};

}  // namespace mpitrace
