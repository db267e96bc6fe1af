#include "common/formats/assets/decode_image.h"

#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <bit>
#include <csetjmp>

#include "common/base/error.h"
#include "common/formats/assets/image_decoders.h"
#include "common/formats/limits.h"

namespace mpitrace {
namespace {

// Decodes a PNG file. libpng's simplified API would apply the file's gamma, which is wrong for
// height maps and in glTF.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes) : rest_(bytes) {}
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  DecodedImage read(std::size_t max_texels) {
    if (info_ == nullptr) throw std::bad_alloc();
    guarded([&] {
      png_set_read_fn(png_, this, feed);
      png_read_info(png_, info_);
    });
    DecodedImage image = image_of_size(png_get_image_width(png_, info_),
                                       png_get_image_height(png_, info_), max_texels);
    image.texels.resize(image.width * image.height);
    std::vector<png_bytep> rows(image.height);
    for (std::size_t y = 0; y < rows.size(); ++y)
      rows[y] = reinterpret_cast<png_bytep>(&image.texels[y * image.width]);
    guarded([&] {
      // This asks for four 16-bit values a pixel, which fill a Texel and are converted in place.
      png_set_expand_16(png_);
      png_set_gray_to_rgb(png_);
      png_set_filler(png_, UINT16_MAX, PNG_FILLER_AFTER);
      if (std::endian::native == std::endian::little) png_set_swap(png_);
      png_read_image(png_, rows.data());
    });
    for (Texel& texel : image.texels) {
      for (std::uint16_t& value : texel)
        value = to_texel_value(static_cast<float>(value) / UINT16_MAX);
    }
    return image;
  }

 private:
  // libpng leaves `calls` by longjmp on an error, so `calls` must create nothing with a destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) throw InputError(message_);
    calls();
  }

  static void feed(png_structp png, png_bytep to, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
  }

  static void fail(png_structp png, const char* message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->message_ = message;
    png_longjmp(png, 1);
  }

  std::string_view rest_;
  std::string message_;
  png_structp png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

DecodedImage decode_exr(std::string_view bytes, std::size_t max_texels) try {
  Imf::Header::setMaxImageSize(kMaxPictureSide, kMaxPictureSide);
  Imf::Header::setMaxTileSize(kMaxImageSide, kMaxImageSide);
  Imf::StdISStream stream;
  stream.str(std::string(bytes));
  Imf::RgbaInputFile file(stream, 0);
  if ((file.channels() & (Imf::WRITE_RGB | Imf::WRITE_Y)) == 0)
    throw InputError("it has no R, G, B or Y channel");
  const Imath::Box2i data_window = file.dataWindow();
  DecodedImage image =
      image_of_size(data_window.size().x + 1, data_window.size().y + 1, max_texels);
  image.is_linear = true;
  UninitializedVector<Imf::Rgba> pixels(image.width * image.height);
  file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), data_window), 1, image.width);
  file.readPixels(data_window.min.y, data_window.max.y);
  image.texels.resize(pixels.size());
  std::ranges::transform(pixels, image.texels.begin(), [](const Imf::Rgba& pixel) {
    return Texel{to_texel_value(pixel.r), to_texel_value(pixel.g), to_texel_value(pixel.b),
                 to_texel_value(std::min<float>(pixel.a, 1))};
  });
  return image;
} catch (const Iex::BaseExc& error) {
  throw InputError(error.what());
}

DecodedImage decode_png(std::string_view bytes, std::size_t max_texels) {
  return PngReader(bytes).read(max_texels);
}

// Returns null if no decoder knows the file's start.
decltype(&decode_image) decoder_for(std::string_view start) {
  if (start.starts_with("\x89PNG")) return decode_png;
  if (is_jpeg(start)) return decode_jpeg;
  if (start.starts_with("v/1\x01")) return decode_exr;
  if (is_ppm(start)) return decode_ppm;
  if (start.starts_with("BM")) return decode_bmp;
  return is_tga(start) ? decode_tga : nullptr;
}

}  // namespace

std::uint16_t to_texel_value(float value) {
  return Imath::half(value > 0 ? std::min(value, static_cast<float>(HALF_MAX)) : 0.0F).bits();
}

float from_texel_value(std::uint16_t bits) { return Imath::half(Imath::half::FromBits, bits); }

Texel to_texel(std::array<unsigned, 3> levels, unsigned white) {
  const auto value = [&](int channel) {
    return to_texel_value(static_cast<float>(levels[channel]) / static_cast<float>(white));
  };
  return {value(0), value(1), value(2), kTexelOne};
}

Texel unpack_texel(std::uint32_t pixel, const ChannelMasks& masks) {
  Texel texel{0, 0, 0, kTexelOne};
  for (std::size_t i = 0; i < masks.size(); ++i) {
    if (masks[i] != 0)
      texel[i] =
          to_texel_value(static_cast<float>(pixel & masks[i]) / static_cast<float>(masks[i]));
  }
  return texel;
}

void ignore_unused_alpha(DecodedImage& image) {
  if (std::ranges::any_of(image.texels, [](const Texel& texel) { return texel[3] != 0; })) return;
  for (Texel& texel : image.texels) texel[3] = kTexelOne;
}

DecodedImage image_of_size(std::int64_t width, std::int64_t height, std::size_t max_texels,
                           std::int64_t depth) {
  if (std::min({width, height, depth}) < 1) throw InputError("it has no pixels");
  if (std::max({width, height, depth}) > kMaxImageSide)
    throw InputError(fmt::format("it is beyond the limit of {} pixels a side", kMaxImageSide));
  // A Texture stores one extra texel in each row.
  const auto texels = static_cast<std::size_t>((width + 1) * height * depth);
  if (texels > kMaxImageTexels)
    throw InputError(fmt::format("it is beyond the limit of {} pixels", kMaxImageTexels));
  if (texels > max_texels) {
    throw InputError(
        fmt::format("the scene's images are beyond the limit of {} pixels", kMaxTexels));
  }
  return {static_cast<std::size_t>(width),
          static_cast<std::size_t>(height),
          {},
          static_cast<std::size_t>(depth)};
}

bool starts_as_image(std::string_view start) { return decoder_for(start) != nullptr; }

DecodedImage decode_image(std::string_view bytes, std::size_t max_texels) {
  if (const auto decode = decoder_for(bytes)) return decode(bytes, max_texels);
  throw InputError("it is no PNG, JPEG, EXR, PPM, BMP or TGA image");
}

}  // namespace mpitrace
