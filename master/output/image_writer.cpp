#include "master/output/image_writer.h"

#include <fmt/core.h>
#include <zlib.h>

#include "common/image/encode_png.h"
#include "master/output/exr_writer.h"

namespace mpitrace {
namespace {

using namespace std::string_view_literals;

class HeaderAndRowsWriter final : public ImageWriter {
 public:
  HeaderAndRowsWriter(OutputFile& file, std::string_view header) : file_(file) {
    file.append(header);
  }

  void append(const Chunk& chunk) override { file_.append(chunk.bytes); }
  void finish() override {}

 private:
  OutputFile& file_;
};

// libpng cannot take rows that are compressed already.
class PngWriter final : public ImageWriter {
 public:
  PngWriter(OutputFile& file, Resolution size)
      : file_(file), filtered_row_bytes_(z_off_t{size.width} * kChannels + 1) {
    constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
    constexpr std::string_view kEightBitRgb = "\x08\x02\0\0\0"sv;
    constexpr std::string_view kZlibHeader = "\x78\x01";
    file.append(kSignature);
    file.append(png_record(
        "IHDR", (big_endian(size.width) + big_endian(size.height)).append(kEightBitRgb)));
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
  z_off_t filtered_row_bytes_;
  uLong checksum_ = 1;
};

}  // namespace

std::unique_ptr<ImageWriter> make_image_writer(ImageFormat format, OutputFile& file,
                                               Resolution size, const Encoding& encoding) {
  const std::string dimensions = fmt::format("{} {}\n", size.width, size.height);
  switch (format) {
    case ImageFormat::kExr:
      return make_exr_writer(file, size, encoding);
    case ImageFormat::kPpm:
      return std::make_unique<HeaderAndRowsWriter>(file, "P6\n" + dimensions + "255\n");
    case ImageFormat::kPng:
      return std::make_unique<PngWriter>(file, size);
    case ImageFormat::kAp:
      return std::make_unique<HeaderAndRowsWriter>(file, dimensions);
  }
  return nullptr;
}

}  // namespace mpitrace
