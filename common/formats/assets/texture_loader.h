#pragma once

#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include "common/formats/assets/decode_image.h"
#include "common/formats/diagnostics.h"
#include "common/formats/limits.h"
#include "common/image/encoding.h"
#include "common/scene/scene.h"

namespace mpitrace {

// The image formats are named by their files' extensions.
enum class ImageKind : std::uint8_t { kPng, kJpg, kJpeg, kExr, kTga, kBmp, kPpm };
template <>
inline constexpr std::array kNames<ImageKind> = {"png", "jpg", "jpeg", "exr", "tga", "bmp", "ppm"};

// Release 0.1.0 went on with a warning where a material named an image of the later kinds. So an
// unreadable one is still no error.
inline bool is_fatal_if_unreadable(ImageKind kind) { return kind <= ImageKind::kExr; }

// Colours are encoded for a display, and numbers are not. A background has colours, and no MIP map.
enum class ImageUse : std::uint8_t { kColours, kNumbers, kBackground };

// Adds images to a scene as textures, each file once. Throws InputError for an unreadable image.
class TextureLoader {
 public:
  TextureLoader(Scene& scene, Sources& sources, Diagnostics& diagnostics)
      : scene_(scene), sources_(sources), diagnostics_(diagnostics) {}

  // Notes any damage, under the file's `name`.
  DecodedImage decode(std::string_view file_bytes, std::string_view name);
  TextureNumber load(const std::filesystem::path& path, ImageUse use);
  TextureNumber add(DecodedImage image, ImageUse use);
  // Adds a MIP map with its values as they are, whatever the output's gamma.
  TextureNumber add_levels(std::vector<DecodedImage> levels);
  // Equal maps get one number.
  MapNumber add_map(const ImageMap& map);

  // These three serve until finish(), for an image from load() or add().
  bool has_alpha(TextureNumber image) const { return waiting_.at(image).has_alpha; }
  // Keeps the colours of clear texels out of the MIP map. Returns has_alpha().
  bool use_alpha_as_coverage(TextureNumber image);
  // Returns the nearest texel, as the file has it. The image repeats.
  std::array<float, 4> texel_at(TextureNumber image, double u, double v) const;

  std::size_t texels_left() const { return kMaxTexels - std::min(kMaxTexels, given_texels_); }

  // Writes Scene::texels. Colours are linearised by the output's gamma, so that the output shows
  // their original values.
  void finish(Gamma gamma, int threads);

 private:
  struct Waiting {
    // The levels after these are still to be made.
    std::vector<DecodedImage> levels;
    bool is_display_encoded = false;
    bool has_alpha = false;
    bool alpha_is_coverage = false;
  };

  // Numbers the levels down to a single texel, if `has_mip_map`.
  TextureNumber reserve(Waiting waiting, bool has_mip_map);
  void store(const DecodedImage& image, const Texture& texture);

  Scene& scene_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  std::map<std::pair<std::filesystem::path, ImageUse>, TextureNumber> loaded_;
  std::map<ImageMap, MapNumber> maps_;
  std::map<TextureNumber, Waiting> waiting_;
  // The first counts only the finest levels.
  std::size_t given_texels_ = 0;
  std::size_t all_texels_ = 0;
};

}  // namespace mpitrace
