#include "master/output/png_writer.h"

#include <zlib.h>

#include <cmath>

#include "common/image/png_chunks.h"
#include "master/output/colour_profile.h"

namespace mpitrace {

namespace {

using namespace std::string_view_literals;

// The PNG standard asks for gAMA and cHRM beside sRGB, for readers that do not know the latter.
std::string colour_records(Gamma gamma) {
  const auto scaled = [](double value) { return big_endian(std::llround(value * 100'000)); };
  std::string records = gamma.is_tagged_srgb() ? png_record("sRGB", "\0"sv) : "";
  records += png_record("gAMA", scaled(1 / tagged_exponent(gamma)));
  std::string chromaticities;
  for (const Chromaticity& each : kSrgbChromaticities)
    chromaticities += scaled(each.x) + scaled(each.y);
  return records + png_record("cHRM", chromaticities);
}

// Joins separately deflated chunks into one zlib stream, which libpng cannot do. zlib's
// adler32_combine() gives the stream's checksum from those of the chunks.
class PngWriter final : public ImageWriter {
 public:
  PngWriter(OutputFile& file, const ImageMetadata& metadata, const Encoding& encoding)
      : file_(file) {
    constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
    constexpr char kRgb = 2;
    constexpr char kRgba = 6;
    constexpr char kPerMetre = 1;
    constexpr std::string_view kZlibHeader = "\x78\x01";
    const PixelLayout layout = encoding.layout_of(ImageFormat::kPng);
    filtered_row_bytes_ = static_cast<z_off_t>(layout.bytes(metadata.window.width)) + 1;
    const std::string size =
        big_endian(metadata.window.width) + big_endian(metadata.window.rows.count);
    const std::string kind{static_cast<char>(layout.sample_bits()),
                           layout.has_alpha() ? kRgba : kRgb, 0, 0, 0};
    file.append(kSignature);
    file.append(png_record("IHDR", size + kind));
    file.append(colour_records(encoding.gamma));
    if (const std::uint32_t density = pixels_per_metre(encoding); density > 0)
      file.append(png_record("pHYs", big_endian(density) + big_endian(density) + kPerMetre));
    if (!metadata.stamp.empty())
      file.append(png_record("tEXt", std::string("Comment\0"sv) + metadata.stamp));
    file.append(png_record("IDAT", kZlibHeader));
  }

  std::uint64_t append(const Chunk& chunk) override {
    checksum_ = adler32_combine(checksum_, chunk.checksum, filtered_row_bytes_ * chunk.rows.count);
    return file_.append(chunk.bytes);
  }

  void finish() override {
    constexpr std::string_view kEmptyLastBlock = "\x03\0"sv;
    file_.append(png_record("IDAT", std::string(kEmptyLastBlock) + big_endian(checksum_)));
    file_.append(png_record("IEND", ""));
  }

 private:
  OutputFile& file_;
  // Each row starts with a byte that names its filter.
  z_off_t filtered_row_bytes_ = 0;
  // Adler-32 starts from 1.
  uLong checksum_ = 1;
};

}  // namespace

std::unique_ptr<ImageWriter> make_png_writer(OutputFile& file, const ImageMetadata& metadata,
                                             const Encoding& encoding) {
  return std::make_unique<PngWriter>(file, metadata, encoding);
}

}  // namespace mpitrace
