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
constexpr std::string_view kLastLine = "\nchecksum ";
constexpr std::size_t kWord = 8;

std::string with_checksum(std::string_view lines) {
  return fmt::format("{}{}{:016x}\n", lines, kLastLine, hash_of(lines));
}

void put(std::string& bytes, std::uint64_t word) {
  boost::endian::native_to_little_inplace(word);
  bytes.append(reinterpret_cast<const char*>(&word), kWord);
}

// Past the end, it gives zeros and says so.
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
    const std::string_view taken = bytes(kWord);
    return overran ? 0
                   : boost::endian::load_little_u64(
                         reinterpret_cast<const unsigned char*>(taken.data()));
  }

  Rows rows() {
    const auto bounded = [&] {
      return static_cast<int>(std::min<std::uint64_t>(word(), 2 * kMaxAnimationRows));
    };
    return {bounded(), bounded()};
  }
};

}  // namespace

std::string CheckpointHeader::to_text() const {
  std::string lines = fmt::format("{}{}\npictures-done {}\nstrip-rows {}", kMagic, kVersion,
                                  pictures_done, strip_rows);
  if (!files_done.empty()) lines += "\nfiles-done " + files_done;
  lines += "\ninputs " + identity.inputs;
  for (const auto& [name, value] : identity.settings) lines += fmt::format("\n{} {}", name, value);
  return with_checksum(lines);
}

bool CheckpointHeader::may_start(std::string_view bytes) {
  return bytes.starts_with(kMagic.substr(0, bytes.size()));
}

std::optional<CheckpointHeader> CheckpointHeader::take_from(std::string_view& bytes) {
  if (!may_start(bytes)) throw InputError("is no checkpoint, or its start is damaged");
  const std::size_t end = bytes.find(kLastLine);
  const std::string whole = with_checksum(bytes.substr(0, end));
  const bool all_text = bytes.find('\0') == std::string_view::npos;
  if (bytes.size() < std::min(whole.size(), kMaxBytes) && all_text) return std::nullopt;
  if (!bytes.starts_with(whole)) throw InputError("has a damaged header");
  bytes.remove_prefix(whole.size());

  std::istringstream lines(whole.substr(kMagic.size(), end - kMagic.size()));
  CheckpointHeader header;
  int version = 0;
  std::string name;
  lines >> version >> name >> header.pictures_done >> name >> header.strip_rows;
  if (version > kVersion)
    throw InputError(fmt::format("has format version {}, which needs a later mpitrace", version));
  if (!lines || version < 1 || header.pictures_done < 0) throw InputError("has a damaged header");
  for (std::string value; lines >> name >> std::ws && std::getline(lines, value);) {
    if (name == "files-done") {
      header.files_done = value;
    } else if (name == "inputs") {
      header.identity.inputs = value;
    } else if (name != "scene") {
      header.identity.settings.emplace_back(name, value);
    }
  }
  // Version 1 has every setting, and as `scene` a hash of structs that have changed since.
  header.identity.settings = without_defaults(std::move(header.identity.settings));
  if (version > 1 && header.identity.inputs.empty()) throw InputError("has a damaged header");
  return header;
}

std::uint64_t record_size(std::string_view first_bytes) { return WordReader{first_bytes}.word(); }

std::string to_record(const Strip& strip, std::uint64_t seed) {
  std::string record;
  record.reserve(strip.bytes() + 1024);
  record.resize(kRecordSizeBytes);
  put(record, strip.rows.first);
  put(record, strip.rows.count);
  put(record, strip.chunks.size());
  for (const std::vector<Chunk>& chunks : strip.chunks) {
    put(record, chunks.size());
    for (const Chunk& chunk : chunks) {
      put(record, chunk.rows.first);
      put(record, chunk.rows.count);
      put(record, chunk.checksum);
      put(record, chunk.bytes.size());
      record += chunk.bytes;
    }
  }
  boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(record.data()),
                                  record.size() + kWord);
  put(record, hash_of(record, seed));
  return record;
}

std::optional<Strip> from_record(std::string_view record, std::uint64_t seed) {
  if (record.size() < kRecordSizeBytes + kWord) return std::nullopt;
  const std::string_view summed = record.substr(0, record.size() - kWord);
  if (WordReader{record.substr(summed.size())}.word() != hash_of(summed, seed)) return std::nullopt;

  WordReader reader{summed.substr(kRecordSizeBytes)};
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
