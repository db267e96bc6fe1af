#include "master/output/checkpoint_reader.h"

#include <algorithm>
#include <bit>

#include "common/base/error.h"
#include "common/base/hash.h"

namespace mpitrace {

CheckpointReader::CheckpointReader(const DiskFile& file) : file_(file), file_size_(file.size()) {
  std::string start = file.read(0, CheckpointHeader::kUsualBytes);
  // The header has no zero byte, and every record has one.
  if (start.find('\0') == std::string::npos)
    start = file.read(0, std::min<std::uint64_t>(file_size_, CheckpointHeader::kMaxBytes));
  std::string_view rest = start;
  header_ = CheckpointHeader::take_from(rest);
  if (header_ && (header_->strip_rows < 1 || !std::has_single_bit<unsigned>(header_->strip_rows)))
    throw InputError("has a damaged header");
  offset_ = start.size() - rest.size();
  checksum_seed_ = hash_of(std::string_view(start).substr(0, offset_));
}

std::optional<Strip> CheckpointReader::next_strip(StripLayout layout) {
  // No real record is larger, even of the widest picture in all formats. The limit keeps a damaged
  // size from causing a huge read.
  constexpr std::uint64_t kLargestRecord = std::uint64_t{512} << 20U;
  const std::uint64_t size = record_size(file_.read(offset_, kRecordSizeBytes));
  if (size > kLargestRecord || offset_ + size > file_size_) return std::nullopt;
  std::optional<Strip> strip = from_record(file_.read(offset_, size), checksum_seed_);
  if (!strip || strip->rows != layout.rect_of(layout.strip_at(strip->rows.first)).rows)
    return std::nullopt;
  offset_ += size;
  return strip;
}

std::optional<CheckpointHeader> read_checkpoint_header(const std::filesystem::path& path) try {
  const std::optional<DiskFile> file = DiskFile::open_for_reading(path);
  return file ? CheckpointReader(*file).header() : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace mpitrace
