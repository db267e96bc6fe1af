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
#include "common/formats/text/text_check.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// Throws InputError for a file that unpacks beyond the limit.
std::uintmax_t unpacked_size(const std::filesystem::path& path) {
  GzipFile file(path);
  std::array<char, kMaxWordBytes> buffer;
  std::uintmax_t size = 0;
  for (std::string_view piece; !(piece = file.read(buffer)).empty();) size += piece.size();
  return size;
}

// Reads piece by piece, so that a pipe works, and so that a wrong file is refused early.
// make_check(likely size) returns a function to call with each piece. Both throw InputError.
std::string read_unpacked(const std::filesystem::path& path, const auto& make_check) try {
  GzipFile file(path);
  auto check = make_check(file.size_hint());
  std::string bytes;
  std::array<char, kMaxWordBytes> buffer;
  for (std::string_view piece; !(piece = file.read(buffer)).empty(); bytes += piece) {
    check(piece);
    // Memory for the whole file is reserved only once its start has passed the check.
    if (!bytes.empty()) bytes.reserve(file.size_hint());
    // A large gzip file is measured first, so that one beyond the limit takes no memory.
    constexpr std::size_t kLargeBytes = std::size_t{64} << 20U;
    if (bytes.size() == kLargeBytes && !file.can_seek() && std::filesystem::is_regular_file(path)) {
      const std::uintmax_t size = unpacked_size(path);
      make_check(size);
      bytes.reserve(size);
    }
  }
  return bytes;
} catch (const InputError& error) {
  refuse_file(path, error.what());
}

std::string read_start(const std::filesystem::path& path) try {
  std::string start(4096, '\0');
  start.resize(GzipFile(path).read(start).size());
  return start;
} catch (const InputError& error) {
  refuse_file(path, error.what());
}

std::string asset_too_large() {
  return fmt::format("it is beyond the limit of {} GiB", kMaxAssetBytes >> 30U);
}

auto make_asset_check(std::uintmax_t size_hint) {
  if (size_hint > kMaxAssetBytes) throw InputError(asset_too_large());
  return [bytes = std::uintmax_t{0}](std::string_view piece) mutable {
    if ((bytes += piece.size()) > kMaxAssetBytes) throw InputError(asset_too_large());
  };
}

}  // namespace

void refuse_file(const std::filesystem::path& path, std::string_view cause) {
  constexpr std::size_t kLongestCause = 2000;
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

std::vector<std::filesystem::path> Sources::in_any_case(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> matches = {{}};
  for (const std::filesystem::path& part : path) {
    // Links could multiply the matches without end.
    constexpr std::size_t kMaxMatches = 8;
    matches.resize(std::min(matches.size(), kMaxMatches));
    for (const std::filesystem::path& folder : std::exchange(matches, {})) {
      std::error_code error;
      if (std::filesystem::exists(folder / part, error)) {
        matches.push_back(folder / part);
        continue;
      }
      const auto [listing, is_new] = listings_.try_emplace(folder);
      if (is_new) {
        for (std::filesystem::directory_iterator entry(folder / ".", error), end; entry != end;
             entry.increment(error)) {
          const std::string name = entry->path().filename();
          listing->second.emplace(lower_case(name), name);
        }
      }
      for (auto [at, end] = listing->second.equal_range(lower_case(part.native())); at != end; ++at)
        matches.push_back(folder / at->second);
    }
    std::ranges::sort(matches);
  }
  return matches;
}

const SourceFile& Sources::add_placeholder(const std::filesystem::path& path) {
  register_binary(path);
  SourceFile& file =
      files_.emplace_back(SourceFile{.path = path, .text{}, .number = files_.size()});
  set_text(file, path.filename().string());
  return file;
}

void Sources::set_text(SourceFile& file, std::string text) {
  file.text = std::move(text);
  file.start = SourceSpan(file.text).substr(0, 0);
  places.add(file.text, file.number, {}, Places::Lifetime::kLasting);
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

std::string Sources::read_binary(const std::filesystem::path& path,
                                 bool (*is_right_kind)(std::string_view start)) {
  const std::filesystem::path real = register_binary(path);
  if (std::filesystem::file_size(real) > kMaxAssetBytes) refuse_file(path, asset_too_large());
  std::string bytes = is_right_kind != nullptr ? read_start(path) : "";
  if (is_right_kind == nullptr || is_right_kind(bytes)) {
    bytes = path == without_gzip_suffix(path) ? read_bytes(real)
                                              : read_unpacked(path, make_asset_check);
  }
  hash_.add_contents(real, hash_of(bytes));
  return bytes;
}

SourceStream Sources::open_binary(const std::filesystem::path& path) {
  return {path, [this, real = register_binary(path)](std::uint64_t content_hash) {
            hash_.add_contents(real, content_hash);
          }};
}

SourceFile& Sources::add_file(const std::filesystem::path& path) {
  std::error_code no_real_path;
  std::filesystem::path real = std::filesystem::canonical(path, no_real_path);
  if (no_real_path) real = path;
  const bool is_new = register_file(path, real);
  sizes_.try_emplace(real);
  return files_.emplace_back(SourceFile{path, {}, real, !is_new, files_.size()});
}

void Sources::count_text(const SourceFile& file, std::uintmax_t bytes) {
  text_bytes_ += bytes;
  sizes_.at(file.real_path) = bytes;
}

const SourceFile& Sources::load(const std::filesystem::path& path) {
  const auto make_check = [&](std::uintmax_t size_hint) {
    return [length_check = LengthCheck(text_bytes_, size_hint)](std::string_view piece) mutable {
      refuse_binary(piece);
      length_check.add(piece);
    };
  };
  SourceFile& file = add_file(path);
  set_text(file, read_unpacked(path, make_check));
  add_contents(file, hash_of(file.text));
  count_text(file, file.text.size());
  return file;
}

std::string Sources::describe(FileLine line) const {
  return fmt::format("{}:{}", printable(files_[line.file].path.string()), line.line);
}

}  // namespace mpitrace
