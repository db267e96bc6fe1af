#include "master/output/finished_image.h"

#include <openexr.h>

#include <algorithm>
#include <fstream>

#include "common/image/encode_png.h"
#include "master/text/file_bytes.h"

namespace mpitrace {
namespace {

// OpenEXR holds a chunk's place and length against the file's size.
bool has_exr_row(const std::filesystem::path& path, int row) {
  exr_context_initializer_t setup{};
  setup.size = sizeof setup;
  setup.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  exr_context_t context = nullptr;
  exr_chunk_info_t chunk{};
  const bool found = exr_start_read(&context, path.c_str(), &setup) == EXR_ERR_SUCCESS &&
                     exr_read_scanline_chunk_info(context, 0, row, &chunk) == EXR_ERR_SUCCESS;
  exr_finish(&context);
  return found && chunk.data_offset + chunk.packed_size <= std::filesystem::file_size(path);
}

std::int64_t count_lines(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return std::count(std::istreambuf_iterator<char>(file), {}, '\n');
}

// `start` holds the file's header.
bool reaches_its_end(const ImagePath& image, std::string_view start, const Rect& window) {
  const std::uintmax_t size = std::filesystem::file_size(image.path);
  const std::uintmax_t pixels = window.pixels();
  switch (image.format) {
    case ImageFormat::kExr:
      return has_exr_row(image.path, window.rows.end() - 1);
    case ImageFormat::kPng: {
      const std::string end = png_record("IEND", "");
      return read_bytes(image.path, size - end.size(), end.size()) == end;
    }
    case ImageFormat::kTga: {
      constexpr std::size_t kFixedBytes = 18;
      const auto stamp_bytes = static_cast<std::uint8_t>(start[0]);
      const auto pixel_bits = static_cast<std::uint8_t>(start[kFixedBytes - 2]);
      return size == kFixedBytes + stamp_bytes + pixels * pixel_bits / 8;
    }
    case ImageFormat::kPpm:
      return size == text_header(image.format, window).size() + 3 * pixels;
    case ImageFormat::kAp:
      return count_lines(image.path) == 1 + window.pixels();
  }
  return false;
}

}  // namespace

bool is_finished(const ImagePath& image, const ImageHeader& header) {
  constexpr std::size_t kLongestHeader = 8192;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(image.path, missing)) return false;
  const std::string start = read_bytes(image.path, 0, kLongestHeader);
  const bool is_this_picture = keeps_stamp(image.format)
                                   ? start.find(header.stamp) != std::string::npos
                                   : start.starts_with(text_header(image.format, header.window));
  return is_this_picture && reaches_its_end(image, start, header.window);
}

}  // namespace mpitrace
