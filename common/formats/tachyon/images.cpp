#include "common/formats/tachyon/images.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/formats/assets/image_decoders.h"
#include "common/formats/assets/mip_levels.h"

namespace mpitrace {
namespace {

// Reads a colour of 3, 6, 9 or 12 hexadecimal digits. As in Tachyon, 8 bits of each value count.
Texel read_hex_colour(TachyonWords& words) {
  words.forget_within_statement();
  const SourceSpan word = words.next();
  const std::size_t digits = word.size() / 3;
  std::uint64_t bits = 0;
  if (word.size() % 3 != 0 || digits < 1 || digits > 4 ||
      std::from_chars(word.begin(), word.end(), bits, 16).ptr != word.end()) {
    // If the image is cut short, the word starts the next statement.
    words.return_to(word);
    throw_expected(word, "the image's next colour", "3, 6, 9 or 12 hexadecimal digits");
  }
  const auto level = [&](std::size_t from_end) {
    const auto value = static_cast<unsigned>(bits >> (4 * digits * from_end)) % (1U << 4 * digits);
    return digits == 1 ? value * 0x11 : value >> (4 * digits - 8);
  };
  return to_texel({level(2), level(1), level(0)});
}

void flip_rows(DecodedImage& image) {
  for (std::size_t z = 0; z < image.depth; ++z) {
    const auto row = [&](std::size_t y) {
      return image.texels.data() + (z * image.height + y) * image.width;
    };
    for (std::size_t y = 0; y < image.height / 2; ++y)
      std::swap_ranges(row(y), row(y + 1), row(image.height - 1 - y));
  }
}

// Returns the next MIP level. Tachyon drops an odd last row or column, and rounds each mean down to
// 8 bits, which darkens the coarse levels visibly.
DecodedImage halved(const DecodedImage& image) {
  DecodedImage half{halved_side(image.width), halved_side(image.height), {}};
  half.texels.resize(half.width * half.height);
  for (std::size_t i = 0; i < half.texels.size(); ++i) {
    std::array<unsigned, 3> sums{};
    for (std::size_t corner = 0; corner < 4; ++corner) {
      const std::size_t x = std::min(i % half.width * 2 + corner % 2, image.width - 1);
      const std::size_t y = std::min(i / half.width * 2 + corner / 2, image.height - 1);
      for (std::size_t channel = 0; channel < sums.size(); ++channel)
        sums[channel] +=
            std::lrint(from_texel_value(image.texels[y * image.width + x][channel]) * 255);
    }
    half.texels[i] = to_texel({sums[0] / 4, sums[1] / 4, sums[2] / 4});
  }
  return half;
}

}  // namespace

void TachyonImages::define(TachyonWords& words) {
  const SourceSpan name = context_.sources.places.keep(words.next());
  // The name is reserved first, so that an error in the body is not repeated at each use.
  const auto [entry, is_new] = defined_.try_emplace(std::string(name));
  words.expect("Format");
  words.expect("RGB24");
  words.expect("Resolution");
  const int width = words.integer("the image's width", 1, kMaxImageSide);
  const int height = words.integer("the image's height", 1, kMaxImageSide);
  const int depth = words.integer("the image's depth", 1, kMaxImageSide);
  words.expect("Encoding");
  words.expect("Hex");
  DecodedImage image;
  try {
    image = image_of_size(width, height, context_.images.texels_left(), depth);
  } catch (const InputError& error) {
    throw LimitError(name, error.what());
  }
  // The texels are not reserved in advance, since the size in the file may be wrong.
  while (image.texels.size() < image.width * image.height * image.depth)
    image.texels.push_back(read_hex_colour(words));
  if (is_new) {
    entry->second = add_mip_map(std::move(image));
  } else {
    context_.diagnostics.warn(name, "this name is taken; as in Tachyon, its first image stays");
  }
}

TextureNumber TachyonImages::add_mip_map(DecodedImage image) {
  std::vector<DecodedImage> levels;
  // A 3D image has only one level.
  for (bool is_last = false; !is_last;) {
    is_last = image.depth > 1 || image.texels.size() == 1;
    flip_rows(levels.emplace_back(std::exchange(image, is_last ? DecodedImage{} : halved(image))));
  }
  return context_.images.add_levels(std::move(levels));
}

std::optional<TextureNumber> TachyonImages::find(SourceSpan name) try {
  if (const auto found = defined_.find(name); found != defined_.end()) return found->second;
  const std::filesystem::path path = files_.path_in(name, "the image");
  std::error_code missing;
  const std::filesystem::path real_path = std::filesystem::canonical(path, missing);
  if (missing) {
    context_.diagnostics.warn(
        name, fmt::format("there is no image {}; as in Tachyon, white is used", in_quotes(name)));
    return std::nullopt;
  }
  const auto [entry, is_new] = loaded_.try_emplace(real_path);
  if (is_new) entry->second = load(path);
  return entry->second;
} catch (const InputError& error) {
  return report_unreadable(name, error.what());
} catch (const SyntaxError& error) {
  if (name.empty()) throw;
  return report_unreadable(name, error.what());
}

std::nullopt_t TachyonImages::report_unreadable(SourceSpan name, std::string_view cause) {
  context_.report_unsupported(name, fmt::format("the image {} ({})", in_quotes(name), cause),
                              "white is used");
  return std::nullopt;
}

TextureNumber TachyonImages::load(const std::filesystem::path& path) {
  const std::string bytes = context_.sources.read_binary(path, starts_as_image);
  DecodedImage image = context_.images.decode(bytes, path.string());
  // In Tachyon, v runs down PPM and JPEG images, and up the others.
  if (!is_ppm(bytes) && !is_jpeg(bytes)) flip_rows(image);
  return add_mip_map(std::move(image));
}

}  // namespace mpitrace
