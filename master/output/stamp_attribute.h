#pragma once

#include <fmt/format.h>

#include "common/image/encoding.h"
#include "master/output/disk_file.h"

// PPM, BMP and .ap files have no header field for a frame's stamp, so they get it as an extended
// attribute. An attribute survives when the file is overwritten, so its value ends with the file's
// modification time, and is valid only while that time is unchanged.
namespace mpitrace {

inline constexpr const char* kStampAttribute = "user.mpitrace.stamp";

inline bool has_stamp_in_header(ImageFormat format) {
  return format != ImageFormat::kPpm && format != ImageFormat::kAp && format != ImageFormat::kBmp;
}

inline std::string time_suffix(const DiskFile& file) {
  return fmt::format(" at {:.6f}", file.modified_s());
}

// Call this after the last write, which would change the file's time.
inline void write_stamp_attribute(const DiskFile& file, const std::string& stamp) {
  file.set_attribute(kStampAttribute, stamp + time_suffix(file));
}

// Returns the stamp, or an empty string if the file has no valid one.
inline std::string read_stamp_attribute(const std::filesystem::path& path) {
  const std::string text = read_attribute(path, kStampAttribute);
  const std::optional<DiskFile> file = DiskFile::open_for_reading(std::filesystem::canonical(path));
  const std::string suffix = file ? time_suffix(*file) : text;
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : "";
}

}  // namespace mpitrace
