#include "common/formats/assets/texture_loader.h"

#include "common/formats/assets/mip_levels.h"
#include "common/formats/text/words.h"
#include "common/image/quantizer.h"

namespace mpitrace {
namespace {

// Returns the linear value of each half float from 0 to 1, indexed by its bits.
std::vector<std::uint16_t> linear_texel_values(Gamma gamma) {
  std::vector<std::uint16_t> linear(kTexelOne + 1);
  for (std::size_t bits = 0; bits < linear.size(); ++bits)
    linear[bits] = to_texel_value(static_cast<float>(to_linear(from_texel_value(bits), gamma)));
  return linear;
}

}  // namespace

DecodedImage TextureLoader::decode(std::string_view file_bytes, std::string_view name) {
  DecodedImage image = decode_image(file_bytes, texels_left());
  if (!image.damage.empty())
    diagnostics_.note(fmt::format("{} is damaged, so some of its pixels may be wrong: {}",
                                  printable(name), image.damage));
  return image;
}

TextureNumber TextureLoader::load(const std::filesystem::path& path, ImageUse use) {
  const auto key = std::pair(sources_.register_binary(path), use);
  if (const auto known = loaded_.find(key); known != loaded_.end()) return known->second;
  const std::string bytes = sources_.read_binary(path, starts_as_image);
  try {
    const TextureNumber number = add(decode(bytes, path.string()), use);
    return loaded_[key] = number;
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
}

TextureNumber TextureLoader::add(DecodedImage image, ImageUse use) {
  Waiting waiting{
      {},
      use != ImageUse::kNumbers && !image.is_linear,
      std::ranges::any_of(image.texels, [](const Texel& texel) { return texel[3] < kTexelOne; })};
  waiting.levels.push_back(std::move(image));
  return reserve(std::move(waiting), use != ImageUse::kBackground);
}

TextureNumber TextureLoader::add_levels(std::vector<DecodedImage> levels) {
  const bool has_mip_map = levels.size() > 1;
  return reserve({std::move(levels)}, has_mip_map);
}

TextureNumber TextureLoader::reserve(Waiting waiting, bool has_mip_map) {
  std::vector<Texture>& textures = scene_.textures;
  const auto number = static_cast<TextureNumber>(textures.size());
  const DecodedImage& finest = waiting.levels[0];
  Texture level{all_texels_, static_cast<std::uint32_t>(finest.width),
                static_cast<std::uint32_t>(finest.height),
                static_cast<std::uint32_t>(finest.depth)};
  given_texels_ += level.texels();
  while (true) {
    textures.push_back(level);
    level.first_texel = all_texels_ += level.texels();
    if (!has_mip_map || (level.width == 1 && level.height == 1)) break;
    level.width = halved_side(level.width);
    level.height = halved_side(level.height);
  }
  textures[number].levels = textures.size() - number;
  waiting_.emplace(number, std::move(waiting));
  return number;
}

MapNumber TextureLoader::add_map(const ImageMap& map) {
  if (map.lookup.image == kNoTexture) return kNoMap;
  const auto [entry, is_new] = maps_.try_emplace(map, scene_.image_maps.size());
  if (is_new) scene_.image_maps.push_back(map);
  return entry->second;
}

bool TextureLoader::use_alpha_as_coverage(TextureNumber image) {
  return waiting_.at(image).alpha_is_coverage = has_alpha(image);
}

std::array<float, 4> TextureLoader::texel_at(TextureNumber image, double u, double v) const {
  const DecodedImage& finest = waiting_.at(image).levels[0];
  const auto index = [](double at, std::size_t size) -> std::size_t {
    const double place = (at - std::floor(at)) * static_cast<double>(size);
    return place > 0 ? std::min(static_cast<std::size_t>(place), size - 1) : 0;
  };
  const Texel& texel =
      finest.at(index(u, finest.width), finest.height - 1 - index(v, finest.height));
  std::array<float, 4> values{};
  std::ranges::transform(texel, values.begin(), from_texel_value);
  return values;
}

// A Texture's rows run from the bottom up, and each ends with a copy of its first texel.
void TextureLoader::store(const DecodedImage& image, const Texture& texture) {
  Texel* next = &scene_.texels[texture.first_texel];
  for (std::size_t z = 0; z < image.depth; ++z) {
    for (std::size_t y = image.height; y-- > 0;) {
      const Texel* row = &image.at(0, z * image.height + y);
      next = std::copy_n(row, image.width, next);
      *next++ = *row;
    }
  }
}

void TextureLoader::finish(Gamma gamma, int threads) {
  scene_.texels.resize(all_texels_);
  std::vector<std::uint16_t> linear;
  for (auto& [number, waiting] : waiting_) {
    DecodedImage image = std::move(waiting.levels[0]);
    if (waiting.is_display_encoded && !gamma.is_linear()) {
      if (linear.empty()) linear = linear_texel_values(gamma);
      for (Texel& texel : image.texels)
        texel = {linear[texel[0]], linear[texel[1]], linear[texel[2]], texel[3]};
    }
    store(image, scene_.textures[number]);
    for (std::size_t level = 1; level < scene_.textures[number].levels; ++level) {
      image = level < waiting.levels.size()
                  ? std::move(waiting.levels[level])
                  : next_mip_level(image, waiting.alpha_is_coverage, threads);
      store(image, scene_.textures[number + level]);
    }
  }
  waiting_.clear();
}

}  // namespace mpitrace
