#include "master/formats/assets/decode_image.h"

#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <fmt/format.h>
#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <memory>

#include "common/base/error.h"
#include "master/limits.h"

namespace mpitrace {
namespace {

using FourBytes = std::array<unsigned char, 4>;

// With no texels yet.
DecodedImage checked_size(std::int64_t width, std::int64_t height, std::size_t most_texels) {
  if (std::min(width, height) < 1) throw InputError("it has no pixels");
  if (std::max(width, height) > kMaxImageSide)
    throw InputError(fmt::format("it is beyond the limit of {} pixels a side", kMaxImageSide));
  if (static_cast<std::size_t>((width + 1) * height) > most_texels) {
    throw InputError(
        fmt::format("the scene's images are beyond the limit of {} pixels", kMaxTexels));
  }
  return {static_cast<std::size_t>(width), static_cast<std::size_t>(height), {}};
}

DecodedImage with_bytes(DecodedImage image, const Bulk<FourBytes>& pixels) {
  std::array<std::uint16_t, 256> values{};
  for (std::size_t level = 0; level < values.size(); ++level)
    values[level] = to_texel_value(static_cast<float>(level) / 255);
  image.texels.resize(pixels.size());
  std::ranges::transform(pixels, image.texels.begin(), [&](const FourBytes& pixel) {
    return Texel{values[pixel[0]], values[pixel[1]], values[pixel[2]], 0};
  });
  return image;
}

DecodedImage decode_png(std::string_view bytes, std::size_t most_texels) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, void (*)(png_image*)> owner(&png, png_image_free);
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0)
    throw InputError(png.message);
  DecodedImage image = checked_size(png.width, png.height, most_texels);
  png.format = PNG_FORMAT_RGBA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Bulk<FourBytes> pixels(image.width * image.height);
  if (png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr) == 0)
    throw InputError(png.message);
  return with_bytes(std::move(image), pixels);
}

DecodedImage decode_jpeg(std::string_view bytes, std::size_t most_texels) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const auto check = [&](int result) {
    if (result != 0) throw InputError(tjGetErrorStr2(decoder.get()));
  };
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int space = 0;
  check(tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &subsampling,
                            &space));
  DecodedImage image = checked_size(width, height, most_texels);
  Bulk<FourBytes> pixels(image.width * image.height);
  check(tjDecompress2(decoder.get(), data, bytes.size(), pixels[0].data(), width, 0, height,
                      TJPF_RGBX, TJFLAG_STOPONWARNING));
  return with_bytes(std::move(image), pixels);
}

DecodedImage decode_exr(std::string_view bytes, std::size_t most_texels) try {
  Imf::Header::setMaxImageSize(kMaxPictureSide, kMaxPictureSide);
  Imf::StdISStream stream;
  stream.str(std::string(bytes));
  Imf::RgbaInputFile file(stream, 0);
  if ((file.channels() & (Imf::WRITE_RGB | Imf::WRITE_Y)) == 0)
    throw InputError("it has no R, G, B or Y channel");
  const Imath::Box2i window = file.dataWindow();
  DecodedImage image = checked_size(window.size().x + 1, window.size().y + 1, most_texels);
  image.is_linear = true;
  Bulk<Imf::Rgba> pixels(image.width * image.height);
  file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, image.width);
  file.readPixels(window.min.y, window.max.y);
  image.texels.resize(pixels.size());
  std::ranges::transform(pixels, image.texels.begin(), [](const Imf::Rgba& pixel) {
    return Texel{to_texel_value(pixel.r), to_texel_value(pixel.g), to_texel_value(pixel.b), 0};
  });
  return image;
} catch (const Iex::BaseExc& error) {
  throw InputError(error.what());
}

}  // namespace

std::uint16_t to_texel_value(float value) {
  return Imath::half(value > 0 ? std::min(value, static_cast<float>(HALF_MAX)) : 0.0F).bits();
}

float from_texel_value(std::uint16_t bits) { return Imath::half(Imath::half::FromBits, bits); }

DecodedImage decode_image(std::string_view bytes, std::size_t most_texels) {
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes, most_texels);
  if (bytes.starts_with("\xff\xd8")) return decode_jpeg(bytes, most_texels);
  if (bytes.starts_with("v/1\x01")) return decode_exr(bytes, most_texels);
  throw InputError("it is no PNG, JPEG or EXR image");
}

}  // namespace mpitrace
