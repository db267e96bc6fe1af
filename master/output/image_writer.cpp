#include "master/output/image_writer.h"

#include <fmt/format.h>

#include "common/base/error.h"
#include "master/output/exr_writer.h"
#include "master/output/png_writer.h"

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

// The stamp goes into the ID field, whose length is the header's first byte.
std::string tga_header(const ImageMetadata& metadata, Channels channels) {
  constexpr std::string_view kUncompressedTrueColour = "\0\x02\0\0\0\0\0\0\0\0\0"sv;
  constexpr int kTopLeftOrigin = 0x20;
  std::string bytes(1, static_cast<char>(metadata.stamp.size()));
  bytes += kUncompressedTrueColour;
  for (const int side : {metadata.window.width, metadata.window.rows.count}) {
    if (side > UINT16_MAX) throw InputError("a .tga file holds at most 65535 pixels a side");
    bytes += {static_cast<char>(side % 256), static_cast<char>(side / 256)};
  }
  bytes += static_cast<char>(8 * channels.display_count());
  // The low bits of this byte count the bits of alpha.
  bytes += static_cast<char>(kTopLeftOrigin + (channels.has(Aov::kAlpha) ? 8 : 0));
  return bytes + metadata.stamp;
}

}  // namespace

std::unique_ptr<ImageWriter> make_image_writer(ImageFormat format, OutputFile& file,
                                               const ImageMetadata& metadata,
                                               const Encoding& encoding) {
  switch (format) {
    case ImageFormat::kExr:
      return make_exr_writer(file, metadata, encoding);
    case ImageFormat::kPng:
      return make_png_writer(file, metadata, encoding.channels);
    case ImageFormat::kTga:
      return std::make_unique<HeaderAndRowsWriter>(file, tga_header(metadata, encoding.channels));
    case ImageFormat::kPpm:
    case ImageFormat::kAp:
      return std::make_unique<HeaderAndRowsWriter>(file, text_header(format, metadata.window));
  }
  return nullptr;
}

std::string text_header(ImageFormat format, const Rect& window) {
  const std::string size = fmt::format("{} {}\n", window.width, window.rows.count);
  return format == ImageFormat::kPpm ? "P6\n" + size + "255\n" : size;
}

}  // namespace mpitrace
