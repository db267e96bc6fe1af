#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "common/formats/sources.h"

namespace mpitrace {

// Whether a relative path is also looked for in the current folder, before or after the folder of
// the file that holds it.
enum class CurrentFolder : std::uint8_t { kNever, kFirst, kLast };

// The stack of files that are being read: the scene's file, and its open includes.
class FileStack {
 public:
  FileStack(Sources& sources, const SourceFile& first,
            CurrentFolder current_folder = CurrentFolder::kNever)
      : sources_(sources), open_{&first}, current_folder_(current_folder) {}

  const SourceFile& top() const { return *open_.back(); }
  // Returns the path in `field`, which may be in double quotes, resolved against the top file's
  // folder. Throws SyntaxError.
  std::filesystem::path path_in(SourceSpan field, std::string_view what) const;
  // Pushes the file that `field` names. Throws SyntaxError, whose message ends in `advice` if the
  // file cannot be read.
  void include(SourceSpan field, std::string_view advice = {});
  void leave() { open_.pop_back(); }

 private:
  void count_repeat(SourceSpan field, const SourceFile& file);

  Sources& sources_;
  std::vector<const SourceFile*> open_;
  CurrentFolder current_folder_;
  std::size_t repeats_ = 0;
  std::size_t repeated_bytes_ = 0;
};

// Returns folder / written. If that does not exist, backslashes are taken for Windows separators.
std::filesystem::path path_from(const std::filesystem::path& folder, std::string_view written,
                                Sources& sources);

}  // namespace mpitrace
