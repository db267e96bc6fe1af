#include "common/formats/assets/texture_loader.h"

#include <span>

#include "common/formats/text/words.h"
#include "common/image/quantizer.h"

namespace mpitrace {

TextureNumber TextureLoader::load(const std::filesystem::path& path, ImageUse use) {
  const auto key = std::pair(sources_.register_binary(path), use);
  if (const auto known = loaded_.find(key); known != loaded_.end()) return known->second;
  const std::string bytes = sources_.read_binary(path);
  try {
    const TextureNumber number = add(bytes, use);
    return loaded_[key] = number;
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
}

TextureNumber TextureLoader::add(std::string_view file_bytes, ImageUse use) {
  const DecodedImage image = decode_image(file_bytes, texels_left());
  const TextureNumber number = add(image);
  if (use == ImageUse::kColours && !image.is_linear)
    display_encoded_.push_back(scene_.textures[number]);
  return number;
}

TextureNumber TextureLoader::add(const DecodedImage& image) {
  std::vector<Texel>& texels = scene_.texels;
  const Texture texture{
      static_cast<std::uint32_t>(texels.size()), static_cast<std::uint32_t>(image.width),
      static_cast<std::uint32_t>(image.height), static_cast<std::uint32_t>(image.depth)};
  texels.resize(texels.size() + (image.width + 1) * image.height * image.depth);
  Texel* next = &texels[texture.first_texel];
  // A Texture's rows run from the bottom up, and each ends with a copy of its first texel.
  for (std::size_t z = 0; z < image.depth; ++z) {
    for (std::size_t y = image.height; y-- > 0;) {
      const Texel* row = &image.texels[(z * image.height + y) * image.width];
      next = std::copy_n(row, image.width, next);
      *next++ = *row;
    }
  }
  scene_.textures.push_back(texture);
  return static_cast<TextureNumber>(scene_.textures.size() - 1);
}

void TextureLoader::undo_gamma(Gamma gamma) {
  if (gamma.is_linear() || display_encoded_.empty()) return;
  // The table has an entry for each half float from 0 to 1, indexed by its bits.
  std::vector<std::uint16_t> linear(to_texel_value(1) + 1);
  for (std::size_t bits = 0; bits < linear.size(); ++bits) {
    linear[bits] = to_texel_value(static_cast<float>(to_linear(from_texel_value(bits), gamma)));
  }
  for (const Texture& texture : display_encoded_) {
    for (Texel& texel : std::span(&scene_.texels[texture.first_texel],
                                  std::size_t{texture.width + 1} * texture.height)) {
      for (std::uint16_t& value : texel) value = linear[value];
    }
  }
}

}  // namespace mpitrace
