#include "master/output/png_writer.h"

#include <zlib.h>

#include "common/image/encode_png.h"

namespace mpitrace {

namespace {

using namespace std::string_view_literals;

// Joins separately deflated chunks into one zlib stream, which libpng cannot do. zlib's
// adler32_combine() gives the stream's checksum from those of the chunks.
class PngWriter final : public ImageWriter {
 public:
  PngWriter(OutputFile& file, const ImageMetadata& metadata, Channels channels)
      : file_(file),
        filtered_row_bytes_(z_off_t{metadata.window.width} * channels.display_count() + 1) {
    constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
    constexpr std::string_view kEightBitRgb = "\x08\x02\0\0\0"sv;
    constexpr std::string_view kEightBitRgba = "\x08\x06\0\0\0"sv;
    constexpr std::string_view kZlibHeader = "\x78\x01";
    const std::string size =
        big_endian(metadata.window.width) + big_endian(metadata.window.rows.count);
    file.append(kSignature);
    file.append(png_record(
        "IHDR", size + std::string(channels.has(Aov::kAlpha) ? kEightBitRgba : kEightBitRgb)));
    if (!metadata.stamp.empty())
      file.append(png_record("tEXt", std::string("Comment\0"sv) + metadata.stamp));
    file.append(png_record("IDAT", kZlibHeader));
  }

  void append(const Chunk& chunk) override {
    file_.append(chunk.bytes);
    checksum_ = adler32_combine(checksum_, chunk.checksum, filtered_row_bytes_ * chunk.rows.count);
  }

  void finish() override {
    constexpr std::string_view kEmptyLastBlock = "\x03\0"sv;
    file_.append(png_record("IDAT", std::string(kEmptyLastBlock) + big_endian(checksum_)));
    file_.append(png_record("IEND", ""));
  }

 private:
  OutputFile& file_;
  // Each row starts with a byte that names its filter.
  z_off_t filtered_row_bytes_;
  // Adler-32 starts from 1.
  uLong checksum_ = 1;
};

}  // namespace

std::unique_ptr<ImageWriter> make_png_writer(OutputFile& file, const ImageMetadata& metadata,
                                             Channels channels) {
  return std::make_unique<PngWriter>(file, metadata, channels);
}

}  // namespace mpitrace
