#include "common/formats/sources.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "common/formats/limits.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/file_bytes.h"
#include "common/formats/text/gzip_file.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// Returns whether the word that ends `text` and continues in `piece` is too long. A piece is no
// longer than the limit, so every overlong word crosses a boundary between pieces.
bool joins_long_word(std::string_view text, std::string_view piece) {
  constexpr std::string_view kBetweenWords = " \t\r\n,";
  const std::size_t before = text.size() - (text.find_last_of(kBetweenWords) + 1);
  return before + std::min(piece.find_first_of(kBetweenWords), piece.size()) > kMaxWordBytes;
}

// Reads piece by piece, so that a pipe works, and so that a wrong file is refused early.
// check(bytes so far, next piece) throws InputError.
template <class Check>
std::string read_unpacked(const std::filesystem::path& path, std::uintmax_t max_bytes,
                          const std::string& too_large, const Check& check) try {
  GzipFile file(path);
  if (file.size_hint() > max_bytes) throw InputError(too_large);
  std::string bytes;
  std::array<char, kMaxWordBytes> buffer;
  for (std::string_view piece; !(piece = file.read(buffer)).empty(); bytes += piece) {
    check(bytes, piece);
    if (bytes.size() + piece.size() > max_bytes) throw InputError(too_large);
    // Memory for the whole file is reserved only once its start has passed the check.
    if (!bytes.empty()) bytes.reserve(file.size_hint());
  }
  return bytes;
} catch (const InputError& error) {
  refuse_file(path, error.what());
}

void check_is_text(std::string_view text, std::string_view piece) {
  if (piece.find('\0') != std::string_view::npos)
    throw InputError("it is binary or UTF-16; save it as UTF-8 text");
  if (joins_long_word(text, piece))
    throw InputError(fmt::format("a word is beyond the limit of {} characters", kMaxWordBytes));
}

std::string asset_too_large() {
  return fmt::format("it is beyond the limit of {} GiB", kMaxAssetBytes >> 30U);
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t i = 0; i < offset; ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++line;
  }
  return line;
}

}  // namespace

void refuse_line(std::string_view text, SourceSpan place, std::string_view cause) {
  throw InputError(fmt::format("line {}: {}", line_at(text, place.data() - text.data()), cause));
}

void refuse_file(const std::filesystem::path& path, std::string_view cause) {
  constexpr std::size_t kLongestCause = 400;
  throw InputError(fmt::format("cannot read {}: {}", printable(path.string()),
                               printable(cause.substr(0, kLongestCause))));
}

bool Sources::register_file(const std::filesystem::path& path,
                            const std::filesystem::path& real_path) {
  hash_.add_name(path, real_path);
  if (!real_paths_.insert(real_path).second) return false;
  std::error_code ignored;
  last_change_ = std::max(last_change_, std::filesystem::last_write_time(real_path, ignored));
  return true;
}

bool Sources::exists(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool found = std::filesystem::exists(path, ignored);
  if (!found) hash_.add_absent(path);
  return found;
}

const SourceFile& Sources::add_placeholder(const std::filesystem::path& path) {
  register_binary(path);
  return files_.emplace_back(SourceFile{path, path.filename().string()});
}

std::filesystem::path Sources::register_binary(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path real = std::filesystem::canonical(path, error);
  if (error) refuse_file(path, error.message());
  if (!std::filesystem::is_regular_file(real))
    refuse_file(path, "it is a folder or a device, not a file");
  if (!std::ifstream(real)) refuse_file(path, std::strerror(errno));
  register_file(path, real);
  return real;
}

std::string Sources::read_binary(const std::filesystem::path& path) {
  const std::filesystem::path real = register_binary(path);
  if (std::filesystem::file_size(real) > kMaxAssetBytes) refuse_file(path, asset_too_large());
  std::string bytes =
      path == without_gzip_suffix(path)
          ? read_bytes(real)
          : read_unpacked(path, kMaxAssetBytes, asset_too_large(), [](auto&&...) {});
  hash_.add_contents(real, hash_of(bytes));
  return bytes;
}

SourceStream Sources::open_binary(const std::filesystem::path& path) {
  return {path, [this, real = register_binary(path)](std::uint64_t content_hash) {
            hash_.add_contents(real, content_hash);
          }};
}

const SourceFile& Sources::load(const std::filesystem::path& path) {
  std::error_code no_real_path;
  std::filesystem::path real = std::filesystem::canonical(path, no_real_path);
  if (no_real_path) real = path;
  const bool is_new = register_file(path, real);
  const std::string too_large =
      fmt::format("the scene's text is beyond the limit of {} GiB", kMaxSceneBytes >> 30U);
  files_.push_back({path,
                    read_unpacked(path, kMaxSceneBytes - total_bytes_, too_large, check_is_text),
                    real, !is_new});
  hash_.add_contents(real, hash_of(files_.back().text));
  total_bytes_ += files_.back().text.size();
  return files_.back();
}

Location Sources::locate(SourceSpan place) const {
  const auto file = std::ranges::find_if(files_, [&](const SourceFile& each) {
    const std::less_equal<> in_order;
    return in_order(each.text.data(), place.data()) &&
           in_order(place.data(), each.text.data() + each.text.size());
  });
  if (file == files_.end()) throw std::logic_error("a message points outside the scene's text");
  const std::string_view text = file->text;
  const auto offset = static_cast<std::size_t>(place.data() - text.data());

  Location location{static_cast<std::size_t>(file - files_.begin()),
                    printable(file->path.string()),
                    line_at(text, offset),
                    {},
                    {}};
  location.before = text.substr(0, offset);
  location.before.remove_prefix(location.before.find_last_of("\r\n") + 1);
  location.after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  if (location.before.starts_with(kByteOrderMark)) location.before.remove_prefix(3);
  return location;
}

}  // namespace mpitrace
