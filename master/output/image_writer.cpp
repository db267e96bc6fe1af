#include "master/output/image_writer.h"

#include <fmt/format.h>

#include <cmath>

#include "common/base/error.h"
#include "common/image/jpeg_chunks.h"
#include "master/output/bmp_writer.h"
#include "master/output/colour_profile.h"
#include "master/output/exr_writer.h"
#include "master/output/png_writer.h"
#include "master/output/tiff_writer.h"

namespace mpitrace {
namespace {

using namespace std::string_view_literals;

class HeaderAndRowsWriter final : public ImageWriter {
 public:
  HeaderAndRowsWriter(OutputFile& file, std::string_view header) : file_(file) {
    file.append(header);
  }

  std::uint64_t append(const Chunk& chunk) override { return file_.append(chunk.bytes); }
  void finish() override {}

 private:
  OutputFile& file_;
};

class JpegWriter final : public ImageWriter {
 public:
  JpegWriter(OutputFile& file, const ImageMetadata& metadata, const Encoding& encoding)
      : file_(file) {
    const Rect& window = metadata.window;
    if (std::max(window.width, window.rows.count) > kMaxJpegSide)
      throw InputError(fmt::format("a JPEG file holds at most {} pixels a side", kMaxJpegSide));
    file.append(jpeg_header(window.width, window.rows.count,
                            {encoding.dpi, icc_profile(encoding.gamma), metadata.stamp}));
  }

  std::uint64_t append(const Chunk& chunk) override {
    file_.append(jpeg_restart_marker(chunks_++));
    return file_.append(chunk.bytes);
  }
  void finish() override { file_.append(kJpegEnd); }

 private:
  OutputFile& file_;
  int chunks_ = 0;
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
      return make_png_writer(file, metadata, encoding);
    case ImageFormat::kBmp:
      return make_bmp_writer(file, metadata, encoding);
    case ImageFormat::kJpeg:
      return std::make_unique<JpegWriter>(file, metadata, encoding);
    case ImageFormat::kTiff:
      return make_tiff_writer(file, metadata, encoding);
    case ImageFormat::kTga:
      return std::make_unique<HeaderAndRowsWriter>(file, tga_header(metadata, encoding.channels));
    case ImageFormat::kPpm:
    case ImageFormat::kAp:
      return std::make_unique<HeaderAndRowsWriter>(
          file, text_header(format, metadata.window, encoding.layout_of(format)));
  }
  return nullptr;
}

std::string text_header(ImageFormat format, const Rect& window, PixelLayout layout) {
  std::string size = fmt::format("{} {}\n", window.width, window.rows.count);
  if (format == ImageFormat::kAp) return size;
  return fmt::format("P6\n{}{}\n", size, layout.max_level());
}

std::uint32_t pixels_per_metre(const Encoding& encoding) {
  return std::lround(encoding.dpi / 0.0254);
}

}  // namespace mpitrace
