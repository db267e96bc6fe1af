#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "common/formats/sources.h"

namespace mpitrace {

// The scene's file and those that it includes, as far as they are being read.
class FileStack {
 public:
  FileStack(Sources& sources, const SourceFile& first) : sources_(sources), open_{&first} {}

  const SourceFile& top() const { return *open_.back(); }
  // What a field names, perhaps in double quotes, from the top file's folder. Throws SyntaxError.
  std::filesystem::path path_in(SourceSpan field, std::string_view what) const;
  // Puts the file that the field names on top. Throws SyntaxError, which ends in `advice` if the
  // file cannot be read.
  void include(SourceSpan field, std::string_view advice = {});
  void leave() { open_.pop_back(); }

 private:
  void count_repeat(SourceSpan field, const SourceFile& file);

  Sources& sources_;
  std::vector<const SourceFile*> open_;
  std::size_t repeats_ = 0;
  std::size_t repeated_bytes_ = 0;
};

// Where a path was typed on Windows, its backslashes become slashes.
std::filesystem::path path_from(const std::filesystem::path& folder, std::string_view typed);

}  // namespace mpitrace
