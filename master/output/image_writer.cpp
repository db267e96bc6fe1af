#include "master/output/image_writer.h"

#include <fmt/core.h>
#include <zlib.h>

#include "common/base/error.h"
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
  PngWriter(OutputFile& file, const ImageHeader& header, Channels channels)
      : file_(file),
        filtered_row_bytes_(z_off_t{header.window.width} * channels.display_count() + 1) {
    constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
    constexpr std::string_view kEightBitRgb = "\x08\x02\0\0\0"sv;
    constexpr std::string_view kEightBitRgba = "\x08\x06\0\0\0"sv;
    constexpr std::string_view kZlibHeader = "\x78\x01";
    const std::string size = big_endian(header.window.width) + big_endian(header.window.rows.count);
    file.append(kSignature);
    file.append(png_record(
        "IHDR", size + std::string(channels.has(Aov::kAlpha) ? kEightBitRgba : kEightBitRgb)));
    if (!header.stamp.empty())
      file.append(png_record("tEXt", std::string("Comment\0"sv) + header.stamp));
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

std::string text_header(ImageFormat format, const Rect& window) {
  const std::string size = fmt::format("{} {}\n", window.width, window.rows.count);
  return format == ImageFormat::kPpm ? "P6\n" + size + "255\n" : size;
}

std::string tga_header(const ImageHeader& header, Channels channels) {
  constexpr std::string_view kPlainTrueColour = "\0\x02\0\0\0\0\0\0\0\0\0"sv;
  constexpr int kFromTheTop = 0x20;
  std::string bytes(1, static_cast<char>(header.stamp.size()));
  bytes += kPlainTrueColour;
  for (const int side : {header.window.width, header.window.rows.count}) {
    if (side > UINT16_MAX) throw InputError("a .tga file holds at most 65535 pixels a side");
    bytes += {static_cast<char>(side % 256), static_cast<char>(side / 256)};
  }
  bytes += static_cast<char>(8 * channels.display_count());
  bytes += static_cast<char>(kFromTheTop + (channels.has(Aov::kAlpha) ? 8 : 0));
  return bytes + header.stamp;
}

}  // namespace

std::unique_ptr<ImageWriter> make_image_writer(ImageFormat format, OutputFile& file,
                                               const ImageHeader& header,
                                               const Encoding& encoding) {
  switch (format) {
    case ImageFormat::kExr:
      return make_exr_writer(file, header, encoding);
    case ImageFormat::kPng:
      return std::make_unique<PngWriter>(file, header, encoding.channels);
    case ImageFormat::kTga:
      return std::make_unique<HeaderAndRowsWriter>(file, tga_header(header, encoding.channels));
    case ImageFormat::kPpm:
    case ImageFormat::kAp:
      return std::make_unique<HeaderAndRowsWriter>(file, text_header(format, header.window));
  }
  return nullptr;
}

bool starts_as(std::string_view bytes, ImageFormat format, const ImageHeader& header) {
  return keeps_stamp(format) ? bytes.find(header.stamp) != std::string_view::npos
                             : bytes.starts_with(text_header(format, header.window));
}

}  // namespace mpitrace
