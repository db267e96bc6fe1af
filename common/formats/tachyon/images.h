#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/formats/file_stack.h"
#include "common/formats/read_context.h"
#include "common/formats/tachyon/words.h"

namespace mpitrace {

// The images of a .dat file, which ImageDef spells out or which lie in files of their own.
class TachyonImages {
 public:
  TachyonImages(ReadContext& context, const FileStack& files) : context_(context), files_(files) {}

  // Reads an ImageDef statement.
  void define(TachyonWords& words);
  // Returns the image that ImageDef has given this name, or else the one in the file of this name.
  // If there is neither, it reports that and returns nothing.
  std::optional<TextureNumber> find(SourceSpan name);

 private:
  // `image` has its rows in the order of increasing v.
  TextureNumber add_mip_map(DecodedImage image);
  TextureNumber load(const std::filesystem::path& path);
  std::nullopt_t report_unreadable(SourceSpan name, std::string_view cause);

  ReadContext& context_;
  const FileStack& files_;
  std::map<std::string, std::optional<TextureNumber>, std::less<>> defined_;
  std::map<std::filesystem::path, std::optional<TextureNumber>> loaded_;
};

}  // namespace mpitrace
