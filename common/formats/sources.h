#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "common/formats/input_hash.h"

namespace mpitrace {

// A token, or an empty view at some spot, in the text of one of the Sources.
using SourceSpan = std::string_view;

struct SourceFile {
  std::filesystem::path path;
  std::string text;
  // Without links, unless it is a pipe's.
  std::filesystem::path real_path{};
  // Whether it was read before.
  bool is_repeat = false;
};

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

struct Location {
  // In the order in which the files were loaded.
  std::size_t file_number = 0;
  std::string file;
  std::size_t line = 1;
  // The line's text on either side of the place's start.
  std::string_view before;
  std::string_view after;
};

// For a place in a text that is not kept. Throws InputError, with the line's number.
[[noreturn]] void refuse_line(std::string_view text, SourceSpan place, std::string_view cause);

// Throws InputError.
[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view cause);

// The text of a scene's files, which all Places point into.
class Sources {
 public:
  // Throws InputError if the file cannot be read, is too large, or is not text.
  const SourceFile& load(const std::filesystem::path& path);

  // Stands for a file that is no text of ours. Its text is its name.
  const SourceFile& add_placeholder(const std::filesystem::path& path);
  // Notes a model's or an image's file, and returns its real path. Throws as load() does.
  std::filesystem::path note_binary(const std::filesystem::path& path);
  // Reads such a file. All of a scene's bytes must come from here or from load(), to be hashed.
  std::string read_binary(const std::filesystem::path& path);
  // For a path that leads to a file which was read before.
  void note_alias(const std::filesystem::path& path, const std::filesystem::path& real_path) {
    hash_.add_name(path, real_path);
  }

  const InputHash& hash() const { return hash_; }
  const std::set<std::filesystem::path>& real_paths() const { return real_paths_; }
  // When the newest of all these files was written.
  std::filesystem::file_time_type last_change() const { return last_change_; }

  // Takes time in proportion to the file, so it is for messages only.
  Location locate(SourceSpan place) const;

 private:
  // Returns whether it is new.
  bool note(const std::filesystem::path& path, const std::filesystem::path& real_path);

  std::deque<SourceFile> files_;
  std::set<std::filesystem::path> real_paths_;
  std::filesystem::file_time_type last_change_ = std::filesystem::file_time_type::min();
  InputHash hash_;
  std::size_t total_bytes_ = 0;
};

}  // namespace mpitrace
