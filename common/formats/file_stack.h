#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "common/formats/text_stream.h"

namespace mpitrace {

// Whether a relative path is also looked for in the current folder, before or after the folder of
// the file that holds it.
enum class CurrentFolder : std::uint8_t { kNever, kFirst, kLast };

// The stack of files that are being read: the scene's file, and its open includes.
class FileStack {
 public:
  FileStack(ReadContext& context, const SourceFile& first, CutRule cut,
            CurrentFolder current_folder = CurrentFolder::kNever)
      : context_(context),
        sources_(context.sources),
        cut_(cut),
        open_{&first},
        current_folder_(current_folder) {}

  const SourceFile& top() const { return *open_.back(); }
  // Returns the path in `field`, which may be in double quotes, resolved against the top file's
  // folder. Throws SyntaxError.
  std::filesystem::path path_in(SourceSpan field, std::string_view what) const;
  // Calls read() with the file that `field` names on top. Throws SyntaxError, whose message ends in
  // `advice` if the file cannot be read.
  void include(SourceSpan field, const std::function<void(TextStream&)>& read,
               std::string_view advice = {});

 private:
  void read_on_top(TextStream& stream, const std::function<void(TextStream&)>& read);
  void count_repeat(SourceSpan field, const SourceFile& file);

  ReadContext& context_;
  Sources& sources_;
  CutRule cut_;
  std::vector<const SourceFile*> open_;
  CurrentFolder current_folder_;
  std::size_t repeats_ = 0;
  std::uintmax_t repeated_bytes_ = 0;
};

// Returns folder / written. If that does not exist, backslashes are taken for Windows separators.
std::filesystem::path path_from(const std::filesystem::path& folder, std::string_view written,
                                Sources& sources);

// Returns the path of a missing file in another letter case, if that exists, as names from Windows
// need. Of several, it takes the first, with a note.
std::optional<std::filesystem::path> in_other_case(const std::filesystem::path& path,
                                                   ReadContext& context);

}  // namespace mpitrace
