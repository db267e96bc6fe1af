#include <csetjmp>
#include <cstdio>
#include <vector>
// libjpeg's headers need <cstdio> first, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "common/base/error.h"
#include "common/formats/assets/image_decoders.h"

namespace mpitrace {
namespace {

class JpegReader {
 public:
  JpegReader() {
    decoder_.err = jpeg_std_error(&errors_);
    decoder_.client_data = this;
    errors_.error_exit = [](j_common_ptr common) { of(common).fail(text_of(common).data()); };
    errors_.emit_message = [](j_common_ptr common, int level) {
      if (level < 0) of(common).warn(common);
    };
    progress_.progress_monitor = [](j_common_ptr common) {
      // Each scan passes over the whole image, however few bytes it has.
      constexpr int kMaxScans = 500;
      if (of(common).decoder_.input_scan_number > kMaxScans)
        of(common).fail("its scans are beyond the limit of 500");
    };
  }
  ~JpegReader() { jpeg_destroy_decompress(&decoder_); }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;

  DecodedImage read(std::string_view bytes, std::size_t max_texels) {
    guarded([&] {
      jpeg_create_decompress(&decoder_);
      decoder_.progress = &progress_;
      jpeg_mem_src(&decoder_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
      jpeg_read_header(&decoder_, TRUE);
    });
    if (decoder_.jpeg_color_space == JCS_CMYK || decoder_.jpeg_color_space == JCS_YCCK)
      throw InputError("its colours are CMYK; save it as RGB");
    DecodedImage image = image_of_size(decoder_.image_width, decoder_.image_height, max_texels);
    // Huffman coding takes a bit at least for each block of 8 by 8. A picture of usual size is
    // still decoded as far as its data goes.
    constexpr std::size_t kUsualTexels = std::size_t{16} << 20U;
    const std::size_t texels = image.width * image.height;
    if (texels > kUsualTexels && decoder_.arith_code == FALSE && bytes.size() < texels / 1024)
      throw InputError("it is cut short");
    decoder_.out_color_space = JCS_RGB;
    guarded([&] { jpeg_start_decompress(&decoder_); });

    std::array<std::uint16_t, 256> values{};
    for (unsigned level = 0; level < values.size(); ++level) values[level] = to_texel({level})[0];
    image.texels.resize(image.width * image.height);
    std::vector<JSAMPLE> levels(3 * image.width);
    for (std::size_t y = 0; y < image.height; ++y) {
      JSAMPROW row = levels.data();
      guarded([&] { jpeg_read_scanlines(&decoder_, &row, 1); });
      for (std::size_t x = 0; x < image.width; ++x, row += 3)
        image.at(x, y) = {values[row[0]], values[row[1]], values[row[2]], kTexelOne};
    }
    image.damage = damage_;
    return image;
  }

 private:
  static JpegReader& of(j_common_ptr common) {
    return *static_cast<JpegReader*>(common->client_data);
  }

  static std::array<char, JMSG_LENGTH_MAX> text_of(j_common_ptr common) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    common->err->format_message(common, text.data());
    return text;
  }

  // libjpeg leaves `calls` by longjmp on an error, so `calls` must create nothing with a
  // destructor.
  template <class Calls>
  void guarded(const Calls& calls) {
    if (setjmp(jump_) != 0) throw InputError(damage_);
    calls();
  }

  [[noreturn]] void fail(const char* message) {
    damage_ = has_ended_ ? "it is cut short" : message;
    std::longjmp(jump_, 1);
  }

  // Stray bytes and odd headers cost no pixel. Nor does a missing end marker, unless the file is
  // progressive and may have lost scans.
  void warn(j_common_ptr common) {
    const int code = errors_.msg_code;
    if (code == JWRN_HIT_MARKER && has_ended_) fail("");
    has_ended_ = has_ended_ || code == JWRN_JPEG_EOF;
    const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                             code == JWRN_NOT_SEQUENTIAL ||
                             (code == JWRN_JPEG_EOF && decoder_.progressive_mode == FALSE);
    if (!is_harmless && damage_.empty()) damage_ = text_of(common).data();
  }

  jpeg_decompress_struct decoder_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf jump_{};
  std::string damage_;
  bool has_ended_ = false;
};

}  // namespace

DecodedImage decode_jpeg(std::string_view bytes, std::size_t max_texels) {
  return JpegReader().read(bytes, max_texels);
}

}  // namespace mpitrace
