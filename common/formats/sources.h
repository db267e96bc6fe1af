#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "common/formats/input_hash.h"
#include "common/formats/places.h"
#include "common/formats/source_stream.h"

namespace mpitrace {

struct SourceFile {
  std::filesystem::path path;
  // This is empty for a file that a TextStream reads.
  std::string text;
  // This is the canonical path, or `path` if there is none, as for a pipe.
  std::filesystem::path real_path{};
  // This is true if the same file was read before.
  bool is_repeat = false;
  // This is as in FileLine.
  std::size_t number = 0;
  // A message about the file as a whole points here.
  SourceSpan start{};
};

// Throws InputError, saying that the file cannot be read and why.
[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view cause);

// Reads and hashes a scene's files, and knows where their SourceSpans point.
class Sources {
 public:
  // Unpacks a gzip file. Throws InputError if the file cannot be read, is too large, or is not
  // text.
  const SourceFile& load(const std::filesystem::path& path);

  // These serve a TextStream, which reads the text itself.
  SourceFile& add_file(const std::filesystem::path& path);
  void count_text(const SourceFile& file, std::uintmax_t bytes);
  void add_contents(const SourceFile& file, std::uint64_t content_hash) {
    hash_.add_contents(file.real_path, content_hash);
  }
  // These return how much text has been counted: in all, and when this file was last read.
  std::uintmax_t text_bytes() const { return text_bytes_; }
  std::uintmax_t text_bytes(const SourceFile& file) const { return sizes_.at(file.real_path); }

  // Adds a stand-in for a model file, for messages to point at. Its text is the file's name.
  const SourceFile& add_placeholder(const std::filesystem::path& path);
  // Registers a model or image file without reading it, and returns its real path. Throws
  // InputError if the file cannot be read.
  std::filesystem::path register_binary(const std::filesystem::path& path);
  // Registers and reads a model or image file, and unpacks one that ends in .gz. All of a scene's
  // bytes must come from here or from load(), so that they are hashed. If `is_right_kind` rejects
  // the file's start, only that is returned, for the reader to refuse.
  std::string read_binary(const std::filesystem::path& path,
                          bool (*is_right_kind)(std::string_view start) = nullptr);
  // Does the same for a model that is read piece by piece, and so may have any size.
  SourceStream open_binary(const std::filesystem::path& path);
  // Registers a file whose hash the reader has found by itself.
  void add_input(const InputFile& file) {
    hash_.add_contents(register_binary(file.path), file.hash.value(), file.is_frame);
  }
  // Registers another path to a file that was read before.
  void register_alias(const std::filesystem::path& path, const std::filesystem::path& real_path) {
    hash_.add_name(path, real_path);
  }
  // Returns whether there is such a file. A reader must ask here, since a file that appears later
  // would change the scene.
  bool exists(const std::filesystem::path& path);

  // Returns the existing paths that differ from `path` only in the case of ASCII letters, in order.
  std::vector<std::filesystem::path> in_any_case(const std::filesystem::path& path);

  const InputHash& hash() const { return hash_; }
  const std::set<std::filesystem::path>& real_paths() const { return real_paths_; }
  // Returns the latest modification time of all the files.
  std::filesystem::file_time_type last_change() const { return last_change_; }

  // Returns FILE:LINE, for a message.
  std::string describe(FileLine line) const;

  Places places;

 private:
  // Registers the file, and returns whether it is new.
  bool register_file(const std::filesystem::path& path, const std::filesystem::path& real_path);
  void set_text(SourceFile& file, std::string text);

  std::deque<SourceFile> files_;
  std::set<std::filesystem::path> real_paths_;
  std::filesystem::file_time_type last_change_ = std::filesystem::file_time_type::min();
  InputHash hash_;
  std::uintmax_t text_bytes_ = 0;
  // The key is a text file's real path.
  std::map<std::filesystem::path, std::uintmax_t> sizes_;
  // These are the names in the folders that in_any_case() has listed, by their lower case.
  std::map<std::filesystem::path, std::multimap<std::string, std::string>> listings_;
};

}  // namespace mpitrace
