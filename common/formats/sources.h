#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "common/formats/input_hash.h"
#include "common/formats/source_stream.h"

namespace mpitrace {

// A token, or an empty view, in the text of one of the Sources. Its address gives the position that
// a message reports, so a span that is kept for this purpose is called a `place`.
using SourceSpan = std::string_view;

struct SourceFile {
  std::filesystem::path path;
  std::string text;
  // This is the canonical path, or `path` if there is none, as for a pipe.
  std::filesystem::path real_path{};
  // This is true if the same file was read before.
  bool is_repeat = false;
};

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The file and line of a SourceSpan.
struct Location {
  // Files are numbered in the order in which they were loaded.
  std::size_t file_number = 0;
  std::string file;
  std::size_t line = 1;
  // These are the line's text on either side of the span's start.
  std::string_view before;
  std::string_view after;
};

// Throws InputError with the number of the line of `text` that holds `place`. It serves texts that
// Sources does not keep, and so cannot locate.
[[noreturn]] void refuse_line(std::string_view text, SourceSpan place, std::string_view cause);

// Throws InputError, saying that the file cannot be read and why.
[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view cause);

// Reads and hashes a scene's files, and owns the text that their SourceSpans point into.
class Sources {
 public:
  // Unpacks a gzip file. Throws InputError if the file cannot be read, is too large, or is not
  // text.
  const SourceFile& load(const std::filesystem::path& path);

  // Adds a stand-in for a model file, for messages to point at. Its text is the file's name.
  const SourceFile& add_placeholder(const std::filesystem::path& path);
  // Registers a model or image file without reading it, and returns its real path. Throws
  // InputError if the file cannot be read.
  std::filesystem::path register_binary(const std::filesystem::path& path);
  // Registers and reads a model or image file, and unpacks one that ends in .gz. All of a scene's
  // bytes must come from here or from load(), so that they are hashed.
  std::string read_binary(const std::filesystem::path& path);
  // Does the same for a model that is read piece by piece, and so may have any size.
  SourceStream open_binary(const std::filesystem::path& path);
  // Registers another path to a file that was read before.
  void register_alias(const std::filesystem::path& path, const std::filesystem::path& real_path) {
    hash_.add_name(path, real_path);
  }
  // Returns whether there is such a file. A reader must ask here, since a file that appears later
  // would change the scene.
  bool exists(const std::filesystem::path& path);

  const InputHash& hash() const { return hash_; }
  const std::set<std::filesystem::path>& real_paths() const { return real_paths_; }
  // Returns the latest modification time of all the files.
  std::filesystem::file_time_type last_change() const { return last_change_; }

  // Takes time linear in the file's size, so it is for messages only.
  Location locate(SourceSpan place) const;

 private:
  // Registers the file, and returns whether it is new.
  bool register_file(const std::filesystem::path& path, const std::filesystem::path& real_path);

  std::deque<SourceFile> files_;
  std::set<std::filesystem::path> real_paths_;
  std::filesystem::file_time_type last_change_ = std::filesystem::file_time_type::min();
  InputHash hash_;
  std::size_t total_bytes_ = 0;
};

}  // namespace mpitrace
