#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>

namespace mpitrace {

// A token, or an empty view at some spot, in the text of one of the Sources.
using Place = std::string_view;

struct SourceFile {
  std::filesystem::path path;
  std::string text;
};

struct Location {
  // In the order in which the files were loaded.
  std::size_t file_number = 0;
  std::string file;
  std::size_t line = 1;
  // The line's text on either side of the place's start.
  std::string_view before;
  std::string_view after;
};

// The text of a scene's files, which all Places point into.
class Sources {
 public:
  // Throws InputError if the file cannot be read, is too large, or is not text.
  const SourceFile& load(const std::filesystem::path& path);

  // Takes time in proportion to the file, so it is for messages only.
  Location locate(Place place) const;

 private:
  std::deque<SourceFile> files_;
  std::size_t total_bytes_ = 0;
};

}  // namespace mpitrace
