#include "master/output/finished_frame.h"

#include <openexr.h>

#include <algorithm>
#include <fstream>

#include "common/formats/text/file_bytes.h"
#include "common/image/bgr_chunks.h"
#include "common/image/jpeg_chunks.h"
#include "common/image/png_chunks.h"
#include "master/output/bmp_writer.h"
#include "master/output/identity.h"
#include "master/output/stamp_attribute.h"
#include "master/output/tiff_writer.h"

namespace mpitrace {
namespace {

// A stamp of release 0.1.0 is this prefix and a sixteen-digit hash that only 0.1.0 can compute. It
// can be recognised, but not verified.
constexpr std::string_view kOldStampStart = "mpitrace frame ";
constexpr std::size_t kOldStampBytes = kOldStampStart.size() + 16;

class ExrHeader {
 public:
  explicit ExrHeader(const std::filesystem::path& path) {
    exr_context_initializer_t setup{};
    setup.size = sizeof setup;
    setup.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
    exr_start_read(&context_, path.c_str(), &setup);
  }
  ~ExrHeader() { exr_finish(&context_); }
  ExrHeader(const ExrHeader&) = delete;
  ExrHeader& operator=(const ExrHeader&) = delete;

  // Returns whether the chunk that holds `row` lies entirely within the file.
  bool has_row(int row, std::uintmax_t file_size) const {
    exr_chunk_info_t chunk{};
    return exr_read_scanline_chunk_info(context_, 0, row, &chunk) == EXR_ERR_SUCCESS &&
           chunk.data_offset + chunk.packed_size <= file_size;
  }

  // A setting that the header lacks counts as its default.
  bool has_settings(const NamedValues& asked) const {
    NamedValues stored;
    for (const auto& [name, value] : asked) {
      const char* text = nullptr;
      std::int32_t length = 0;
      if (exr_attr_get_string(context_, 0, ("mpitrace:" + name).c_str(), &length, &text) ==
          EXR_ERR_SUCCESS) {
        stored.emplace_back(name, std::string(text, length));
      }
    }
    return without_defaults(stored) == without_defaults(asked);
  }

 private:
  exr_context_t context_ = nullptr;
};

std::int64_t count_lines(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return std::count(std::istreambuf_iterator<char>(file), {}, '\n');
}

// Returns whether the image has the window's size and is not truncated. `start` holds the file's
// header.
bool is_complete(const ImagePath& image, std::string_view start, const Rect& window,
                 const Encoding& encoding) {
  const PixelLayout layout = encoding.layout_of(image.format);
  const std::uintmax_t size = std::filesystem::file_size(image.path);
  const std::uintmax_t pixels = window.pixels();
  switch (image.format) {
    case ImageFormat::kExr:
      return ExrHeader(image.path).has_row(window.rows.end() - 1, size);
    case ImageFormat::kPng: {
      const std::string end = png_record("IEND", "");
      const std::string sides = "IHDR" + big_endian(window.width) + big_endian(window.rows.count);
      return start.find(sides) != std::string_view::npos &&
             read_bytes(image.path, size - end.size(), end.size()) == end;
    }
    case ImageFormat::kTga: {
      // In TGA's fixed header, byte 0 is the length of the ID field, which holds the stamp. Bytes
      // 12 and 13 are the width, and byte 16 is the bits in a pixel.
      constexpr std::size_t kFixedBytes = 18;
      const auto stamp_bytes = static_cast<std::uint8_t>(start[0]);
      const auto pixel_bits = static_cast<std::uint8_t>(start[kFixedBytes - 2]);
      const auto width =
          static_cast<std::uint8_t>(start[12]) + 256 * static_cast<std::uint8_t>(start[13]);
      return width == window.width && size == kFixedBytes + stamp_bytes + pixels * pixel_bits / 8;
    }
    case ImageFormat::kJpeg:
      return read_bytes(image.path, size - kJpegEnd.size(), kJpegEnd.size()) == kJpegEnd;
    case ImageFormat::kTiff:
      // Only a whole file has yielded its stamp.
      return true;
    case ImageFormat::kBmp: {
      const std::string header = bmp_header(window, encoding);
      return start.starts_with(header) &&
             size == header.size() + bmp_row_bytes(window.width, layout) * window.rows.count;
    }
    case ImageFormat::kPpm: {
      const std::string header = text_header(image.format, window, layout);
      return start.starts_with(header) && size == header.size() + layout.bytes(pixels);
    }
    case ImageFormat::kAp:
      return start.starts_with(text_header(image.format, window, layout)) &&
             count_lines(image.path) == 1 + window.pixels();
  }
  return false;
}

// Returns the file's stamp: this render's, one of 0.1.0, or an empty one for a PPM, BMP or .ap file
// that has none. Returns nothing in any other case, or if the file is missing or incomplete.
std::optional<std::string> read_stamp(const ImagePath& image, const ImageMetadata& metadata,
                                      const Encoding& encoding) {
  constexpr std::size_t kLongestHeader = 8192;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(image.path, ignored)) return std::nullopt;
  const std::string start = image.format == ImageFormat::kTiff
                                ? read_tiff_description(image.path)
                                : read_bytes(image.path, 0, kLongestHeader);
  std::string stamp;
  if (!has_stamp_in_header(image.format)) {
    stamp = read_stamp_attribute(image.path);
    if (!stamp.empty() && stamp != metadata.stamp) return std::nullopt;
  } else if (start.find(metadata.stamp) != std::string::npos) {
    stamp = metadata.stamp;
  } else if (const std::size_t old = start.find(kOldStampStart); old != std::string::npos) {
    stamp = start.substr(old, kOldStampBytes);
  }
  if (has_stamp_in_header(image.format) && stamp.size() < kOldStampBytes) return std::nullopt;
  if (!is_complete(image, start, metadata.window, encoding)) return std::nullopt;
  return stamp;
}

}  // namespace

FrameState examine_frame(const PicturePlan& frame, const Encoding& encoding,
                         std::filesystem::file_time_type scene_changed) {
  std::string common_stamp;
  std::optional<std::filesystem::file_time_type> stamped_time;
  std::vector<std::filesystem::file_time_type> unstamped_times;
  for (const ImagePath& image : frame.images) {
    const std::optional<std::string> stamp = read_stamp(image, frame.metadata, encoding);
    if (!stamp) return FrameState::kToRender;
    const auto time = std::filesystem::last_write_time(image.path);
    if (stamp->empty()) {
      unstamped_times.push_back(time);
      continue;
    }
    if (stamped_time && *stamp != common_stamp) return FrameState::kToRender;
    common_stamp = *stamp;
    stamped_time = time;
  }

  const bool is_ours = common_stamp == frame.metadata.stamp;
  // Returns whether an unstamped file of this modification time may be from an earlier render.
  const auto is_stale = [&](std::filesystem::file_time_type time) {
    // PictureFiles gives all files of a frame the same modification time.
    if (is_ours) return time != stamped_time;
    // Here any stamp is from 0.1.0, which gave a frame's files only nearly the same time.
    constexpr std::chrono::seconds kWrittenTogether(2);
    if (stamped_time && time < *stamped_time - kWrittenTogether) return true;
    // A file that is older than the scene is stale, unless the stamped file is older too: then the
    // scene may only have been copied.
    return time < scene_changed && stamped_time.value_or(scene_changed) >= scene_changed;
  };
  if (std::ranges::any_of(unstamped_times, is_stale)) return FrameState::kFilesDisagree;
  if (is_ours) return FrameState::kFinished;

  const auto exr = std::ranges::find(frame.images, ImageFormat::kExr, &ImagePath::format);
  if (exr == frame.images.end()) return FrameState::kSceneAndSettingsUnchecked;
  return ExrHeader(exr->path).has_settings(frame.metadata.notes) ? FrameState::kSceneUnchecked
                                                                 : FrameState::kToRender;
}

}  // namespace mpitrace
