#include "master/output/bmp_writer.h"

#include <boost/endian/conversion.hpp>
#include <cmath>
#include <span>

#include "common/base/error.h"
#include "common/image/bgr_chunks.h"
#include "master/output/colour_profile.h"

namespace mpitrace {
namespace {

// The rows run from the bottom up, as every reader expects, so the file is filled from its end.
class BmpWriter final : public ImageWriter {
 public:
  BmpWriter(OutputFile& file, const Rect& window, const Encoding& encoding) : file_(file) {
    file.append(bmp_header(window, encoding));
    offset_ = file.size() + bmp_row_bytes(window.width, encoding.layout_of(ImageFormat::kBmp)) *
                                window.rows.count;
  }

  std::uint64_t append(const Chunk& chunk) override {
    offset_ -= chunk.bytes.size();
    file_.write_at(offset_, chunk.bytes);
    return offset_;
  }
  void finish() override {}

 private:
  OutputFile& file_;
  std::uint64_t offset_ = 0;
};

}  // namespace

// This is a BITMAPFILEHEADER and a BITMAPV5HEADER, which can name a colour space and alpha.
std::string bmp_header(const Rect& window, const Encoding& encoding) {
  constexpr std::int64_t kInfoBytes = 124;
  constexpr std::int64_t kHeaderBytes = 14 + kInfoBytes;
  constexpr std::int64_t kBitFields = 3;
  constexpr std::int64_t kSrgbSpace = 0x73524742;
  constexpr std::int64_t kPerceptualIntent = 4;
  const PixelLayout layout = encoding.layout_of(ImageFormat::kBmp);
  const auto pixel_bytes =
      static_cast<std::int64_t>(bmp_row_bytes(window.width, layout)) * window.rows.count;
  if (kHeaderBytes + pixel_bytes > UINT32_MAX)
    throw InputError("a BMP file holds at most 4 GiB; write TIFF or PNG");

  std::string bytes = "BM";
  const auto add = [&](std::initializer_list<std::int64_t> words) {
    for (const std::int64_t word : words) {
      bytes.resize(bytes.size() + 4);
      boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(&bytes[bytes.size() - 4]),
                                      word);
    }
  };
  add({kHeaderBytes + pixel_bytes, 0, kHeaderBytes, kInfoBytes, window.width, window.rows.count});
  // One word holds the number of planes, which is 1, and then the bits in a pixel.
  add({1 + (std::int64_t{layout.channels} * 8 << 16), layout.has_alpha() ? kBitFields : 0,
       pixel_bytes});
  add({pixels_per_metre(encoding), pixels_per_metre(encoding), 0, 0});
  add({0xff0000, 0xff00, 0xff, layout.has_alpha() ? 0xff000000 : 0});
  // Any space but sRGB is given by its primaries, in 2.30 fixed point, and its gammas, in 16.16.
  add({encoding.gamma.is_tagged_srgb() ? kSrgbSpace : 0});
  for (const auto& [x, y] : std::span(kSrgbChromaticities).subspan(1))
    add({std::llround(x * 0x1p30), std::llround(y * 0x1p30), std::llround((1 - x - y) * 0x1p30)});
  const std::int64_t gamma = std::llround(tagged_exponent(encoding.gamma) * 0x1p16);
  add({gamma, gamma, gamma, kPerceptualIntent, 0, 0, 0});
  return bytes;
}

std::unique_ptr<ImageWriter> make_bmp_writer(OutputFile& file, const ImageMetadata& metadata,
                                             const Encoding& encoding) {
  return std::make_unique<BmpWriter>(file, metadata.window, encoding);
}

}  // namespace mpitrace
