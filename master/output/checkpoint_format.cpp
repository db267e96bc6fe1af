#include "master/output/checkpoint_format.h"

#include <fmt/format.h>

#include <boost/endian/conversion.hpp>
#include <sstream>

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/formats/limits.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {
namespace {

constexpr std::string_view kMagic = "mpitrace checkpoint ";
constexpr int kVersion = 2;
constexpr std::string_view kChecksumLineStart = "\nchecksum ";
constexpr std::size_t kWordBytes = 8;

std::string with_checksum(std::string_view lines) {
  return fmt::format("{}{}{:016x}\n", lines, kChecksumLineStart, hash_of(lines));
}

void append_word(std::string& bytes, std::uint64_t word) {
  boost::endian::native_to_little_inplace(word);
  bytes.append(reinterpret_cast<const char*>(&word), kWordBytes);
}

// Reads little-endian words. Past the end of the input, it returns zeros and sets `overran`.
struct WordReader {
  std::string_view rest;
  bool overran = false;

  std::string_view bytes(std::uint64_t count) {
    overran |= count > rest.size();
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t word() {
    const std::string_view taken = bytes(kWordBytes);
    return overran ? 0
                   : boost::endian::load_little_u64(
                         reinterpret_cast<const unsigned char*>(taken.data()));
  }

  // The bound keeps damaged numbers from overflowing an int.
  Rows rows() {
    const auto bounded = [&] {
      return static_cast<int>(std::min<std::uint64_t>(word(), 2 * kMaxAnimationRows - 1));
    };
    return {bounded(), bounded()};
  }
};

}  // namespace

std::string CheckpointHeader::to_text() const {
  std::string lines = fmt::format("{}{}\npictures-done {}\nstrip-rows {}", kMagic, kVersion,
                                  pictures_done, strip_rows);
  if (!files_hash.empty()) lines += "\nfiles-done " + files_hash;
  lines += "\ninputs " + identity.inputs;
  for (const auto& [name, value] : identity.settings) lines += fmt::format("\n{} {}", name, value);
  return with_checksum(lines);
}

bool CheckpointHeader::could_be_checkpoint(std::string_view bytes) {
  return bytes.starts_with(kMagic.substr(0, bytes.size()));
}

std::optional<CheckpointHeader> CheckpointHeader::take_from(std::string_view& bytes) {
  if (!could_be_checkpoint(bytes)) throw InputError("is no checkpoint, or its start is damaged");
  const std::size_t end = bytes.find(kChecksumLineStart);
  const std::string header_text = with_checksum(bytes.substr(0, end));
  // Every record has a zero byte, so a short file without one is a truncated header.
  const bool all_text = bytes.find('\0') == std::string_view::npos;
  if (bytes.size() < std::min(header_text.size(), kMaxBytes) && all_text) return std::nullopt;
  if (!bytes.starts_with(header_text)) throw InputError("has a damaged header");
  bytes.remove_prefix(header_text.size());

  std::istringstream lines(header_text.substr(kMagic.size(), end - kMagic.size()));
  CheckpointHeader header;
  int version = 0;
  std::string name;
  lines >> version >> name >> header.pictures_done >> name >> header.strip_rows;
  if (version > kVersion)
    throw InputError(fmt::format("has format version {}, which needs a later mpitrace", version));
  if (!lines || version < 1 || header.pictures_done < 0) throw InputError("has a damaged header");
  for (std::string value; lines >> name >> std::ws && std::getline(lines, value);) {
    if (name == "files-done") {
      header.files_hash = value;
    } else if (name == "inputs") {
      header.identity.inputs = value;
    } else if (name != "scene") {
      // Version 1's line `scene` is skipped: it is a hash that only 0.1.0 can compute.
      header.identity.settings.emplace_back(name, value);
    }
  }
  // Version 1 also lists the settings that are at their defaults.
  header.identity.settings = without_defaults(std::move(header.identity.settings));
  if (version > 1 && header.identity.inputs.empty()) throw InputError("has a damaged header");
  return header;
}

std::uint64_t record_size(std::string_view first_bytes) { return WordReader{first_bytes}.word(); }

std::string to_record(const Strip& strip, std::uint64_t seed) {
  std::string record;
  record.reserve(strip.bytes() + 1024);
  record.resize(kRecordSizeBytes);
  append_word(record, strip.rows.first);
  append_word(record, strip.rows.count);
  append_word(record, strip.chunks.size());
  for (const std::vector<Chunk>& chunks : strip.chunks) {
    append_word(record, chunks.size());
    for (const Chunk& chunk : chunks) {
      append_word(record, chunk.rows.first);
      append_word(record, chunk.rows.count);
      append_word(record, chunk.checksum);
      append_word(record, chunk.bytes.size());
      record += chunk.bytes;
    }
  }
  boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(record.data()),
                                  record.size() + kWordBytes);
  append_word(record, hash_of(record, seed));
  return record;
}

std::optional<Strip> from_record(std::string_view record, std::uint64_t seed) {
  if (record.size() < kRecordSizeBytes + kWordBytes) return std::nullopt;
  const std::string_view checksummed = record.substr(0, record.size() - kWordBytes);
  if (WordReader{record.substr(checksummed.size())}.word() != hash_of(checksummed, seed))
    return std::nullopt;

  WordReader reader{checksummed.substr(kRecordSizeBytes)};
  Strip strip{reader.rows(), {}};
  for (std::uint64_t formats = reader.word(); formats > 0 && !reader.overran; --formats) {
    std::vector<Chunk>& chunks = strip.chunks.emplace_back();
    for (std::uint64_t count = reader.word(); count > 0 && !reader.overran; --count) {
      Chunk& chunk = chunks.emplace_back();
      chunk.rows = reader.rows();
      chunk.checksum = static_cast<std::uint32_t>(reader.word());
      chunk.bytes = reader.bytes(reader.word());
    }
  }
  if (reader.overran) return std::nullopt;
  return strip;
}

}  // namespace mpitrace
