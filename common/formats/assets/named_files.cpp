#include "common/formats/assets/named_files.h"

#include <charconv>

#include "common/formats/file_stack.h"

namespace mpitrace {
namespace {

// Decodes percent escapes, such as %20 for a space.
std::string from_uri(std::string_view uri) {
  std::string name;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    unsigned char byte = 0;
    const bool is_escape =
        uri[at] == '%' && at + 2 < uri.size() &&
        std::from_chars(&uri[at + 1], &uri[at + 1] + 2, byte, 16).ptr == &uri[at + 1] + 2;
    name += is_escape ? static_cast<char>(byte) : uri[at];
    if (is_escape) at += 2;
  }
  return name;
}

}  // namespace

std::filesystem::path find_named_file(std::string_view name,
                                      std::span<const std::filesystem::path> folders,
                                      ReadContext& context) {
  Sources& sources = context.sources;
  const std::string decoded = from_uri(name);
  const std::string last_part = decoded.substr(decoded.find_last_of("/\\") + 1);
  std::vector<std::filesystem::path> tried;
  for (const std::string_view spelling :
       std::array<std::string_view, 3>{name, decoded, last_part}) {
    for (const std::filesystem::path& folder : folders) {
      if (sources.exists(tried.emplace_back(path_from(folder, spelling, sources))))
        return tried.back();
    }
  }
  for (const std::filesystem::path& path : tried) {
    if (std::optional found = in_other_case(path, context)) return *found;
  }
  return path_from(folders.front(), decoded, sources);
}

}  // namespace mpitrace
