#include "master/formats/sources.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "master/limits.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot read {}: {}", printable(path.string()), cause));
}

// Reads in pieces, so that a pipe works, and so that a binary file is refused at its start.
std::string read_text(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  const std::string too_large =
      fmt::format("a scene's files may hold {} GiB in all", kMaxSceneBytes >> 30U);
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  if (!no_size && size > most_bytes) refuse(path, too_large);
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path, std::strerror(errno));

  std::string text;
  if (!no_size) text.reserve(size);
  std::string buffer(std::size_t{1} << 16U, '\0');
  while (file) {
    file.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    if (file.bad()) refuse(path, std::strerror(errno));
    const std::string_view piece(buffer.data(), file.gcount());
    if (piece.find('\0') != std::string_view::npos) {
      refuse(path, "it is binary or UTF-16; save it as UTF-8 text");
    }
    if (text.size() + piece.size() > most_bytes) refuse(path, too_large);
    text += piece;
  }
  return text;
}

}  // namespace

const SourceFile& Sources::load(const std::filesystem::path& path) {
  files_.push_back({path, read_text(path, kMaxSceneBytes - total_bytes_)});
  total_bytes_ += files_.back().text.size();
  return files_.back();
}

Location Sources::locate(Place place) const {
  const auto file = std::ranges::find_if(files_, [&](const SourceFile& each) {
    const std::less_equal<> in_order;
    return in_order(each.text.data(), place.data()) &&
           in_order(place.data(), each.text.data() + each.text.size());
  });
  if (file == files_.end()) throw std::logic_error("a message points outside the scene's text");
  const std::string_view text = file->text;
  const auto offset = static_cast<std::size_t>(place.data() - text.data());

  Location location{
      static_cast<std::size_t>(file - files_.begin()), printable(file->path.string()), 1, {}, {}};
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < offset; ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && file->text[i + 1] != '\n')) {
      ++location.line;
      line_start = i + 1;
    }
  }
  location.before = text.substr(line_start, offset - line_start);
  location.after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  if (location.before.starts_with(kByteOrderMark)) location.before.remove_prefix(3);
  return location;
}

}  // namespace mpitrace
