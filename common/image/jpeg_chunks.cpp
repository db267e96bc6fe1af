#include "common/image/jpeg_chunks.h"

#include <csetjmp>
#include <cstdio>
#include <new>

// This header needs <cstdio> before it.
#include <jpeglib.h>

namespace mpitrace {
namespace {

// Owns libjpeg's state for compressing or for decompressing.
template <class State>
class Libjpeg {
 public:
  Libjpeg() {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.output_message = [](j_common_ptr) {};
    errors_.error_exit = [](j_common_ptr failed) {
      std::longjmp(static_cast<Libjpeg*>(failed->client_data)->on_error_, 1);
    };
  }
  ~Libjpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }
  Libjpeg(const Libjpeg&) = delete;
  Libjpeg& operator=(const Libjpeg&) = delete;

  // Returns false after an error. libjpeg then leaves `calls` by longjmp, so `calls` must create
  // nothing with a destructor.
  template <class Calls>
  bool succeeds(const Calls& calls) {
    if (setjmp(on_error_) != 0) return false;
    calls();
    return true;
  }

  State state{};

 private:
  jpeg_error_mgr errors_{};
  std::jmp_buf on_error_{};
};

void set_jpeg_parameters(jpeg_compress_struct& state, int width, int height, int dpi) {
  constexpr int kQuality = 95;
  state.image_width = width;
  state.image_height = height;
  state.input_components = kColourChannels;
  state.in_color_space = JCS_RGB;
  jpeg_set_defaults(&state);
  jpeg_set_quality(&state, kQuality, TRUE);
  state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
  // The integer transform gives the same bits with and without libjpeg-turbo's SIMD code.
  state.dct_method = JDCT_ISLOW;
  state.restart_in_rows = 1;
  if (dpi == 0) return;
  state.density_unit = 1;
  state.X_density = state.Y_density = dpi;
}

// Returns the start of a file of `height` rows, up to the end of those that `raster` has.
std::string compress_jpeg(const Raster& raster, int height, const JpegMetadata& metadata) {
  // libjpeg-turbo's bound is two bytes a sample. The rest is for the headers.
  std::string file(Raster{raster.width + 7, {0, 2 * kJpegChunkRows}, {}}.expected_bytes() + 2048 +
                       metadata.icc_profile.size() + metadata.comment.size(),
                   '\0');
  const auto bytes_of = [](std::string_view text) {
    return reinterpret_cast<const JOCTET*>(text.data());
  };
  jpeg_destination_mgr destination{
      reinterpret_cast<JOCTET*>(file.data()), file.size(), [](j_compress_ptr) {},
      [](j_compress_ptr) -> boolean { return FALSE; }, [](j_compress_ptr) {}};
  Libjpeg<jpeg_compress_struct> library;
  jpeg_compress_struct& state = library.state;
  const bool done = library.succeeds([&] {
    jpeg_create_compress(&state);
    state.dest = &destination;
    set_jpeg_parameters(state, raster.width, height, metadata.dpi);
    jpeg_start_compress(&state, TRUE);
    if (!metadata.comment.empty())
      jpeg_write_marker(&state, JPEG_COM, bytes_of(metadata.comment), metadata.comment.size());
    if (!metadata.icc_profile.empty())
      jpeg_write_icc_profile(&state, bytes_of(metadata.icc_profile), metadata.icc_profile.size());
    // libjpeg writes the frame's and the scan's headers on the first call, even one for no rows.
    jpeg_write_scanlines(&state, nullptr, 0);
    for (int y = 0; y < raster.rows.count; ++y) {
      auto* row = const_cast<JSAMPLE*>(bytes_of(raster.bytes) + raster.row_bytes() * y);
      jpeg_write_scanlines(&state, &row, 1);
    }
    if (raster.rows.count == height) jpeg_finish_compress(&state);
  });
  // Valid parameters can fail only for lack of memory.
  if (!done) throw std::bad_alloc();
  file.resize(file.size() - destination.free_in_buffer);
  return file;
}

}  // namespace

std::string jpeg_header(int width, int height, const JpegMetadata& metadata) {
  return compress_jpeg({width, {}, {}}, height, metadata);
}

std::string jpeg_restart_marker(int chunk) {
  if (chunk == 0) return {};
  return {'\xff', static_cast<char>(JPEG_RST0 + (chunk - 1) % 8)};
}

Chunk encode_jpeg(const Raster& raster) {
  // Without metadata, a header has the same size for every picture.
  static const std::size_t kHeaderBytes = jpeg_header(1, 1, {}).size();
  const std::string file = compress_jpeg(raster, raster.rows.count, {});
  return {raster.rows, file.substr(kHeaderBytes, file.size() - kHeaderBytes - kJpegEnd.size())};
}

void decode_jpeg_chunk(std::string_view chunk, Raster& raster) {
  if (raster.width > kMaxJpegSide || raster.rows.count > kJpegChunkRows) return;
  const std::string file =
      jpeg_header(raster.width, raster.rows.count, {}).append(chunk).append(kJpegEnd);
  raster.bytes.resize(raster.expected_bytes());
  Libjpeg<jpeg_decompress_struct> library;
  jpeg_decompress_struct& state = library.state;
  const bool done = library.succeeds([&] {
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const JOCTET*>(file.data()), file.size());
    jpeg_read_header(&state, TRUE);
    jpeg_start_decompress(&state);
    for (int y = 0; y < raster.rows.count; ++y) {
      auto* row = reinterpret_cast<JSAMPLE*>(&raster.bytes[raster.row_bytes() * y]);
      jpeg_read_scanlines(&state, &row, 1);
    }
  });
  if (!done) raster.bytes.clear();
}

}  // namespace mpitrace
