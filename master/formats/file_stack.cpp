#include "master/formats/file_stack.h"

#include <algorithm>

#include "master/formats/fields.h"
#include "master/limits.h"
#include "master/text/words.h"

namespace mpitrace {

std::filesystem::path path_from(const std::filesystem::path& folder, std::string_view typed) {
  std::string name(typed);
  std::error_code missing;
  if (!std::filesystem::exists(folder / name, missing)) std::ranges::replace(name, '\\', '/');
  return folder / name;
}

std::filesystem::path FileStack::path_in(Place field, std::string_view what) const {
  Place name = field;
  if (name.starts_with('"')) {
    if (name.size() < 2 || !name.ends_with('"'))
      throw SyntaxError(field, "the quote is never closed");
    name = name.substr(1, name.size() - 2);
  }
  if (name.empty()) throw_expected(name, what, "a path");
  return path_from(top().path.parent_path(), name);
}

void FileStack::include(Place field, std::string_view advice) {
  const std::filesystem::path path = path_in(field, "the file to include");
  const auto is_same = [&](const SourceFile* open) {
    std::error_code missing;
    return std::filesystem::equivalent(open->path, path, missing);
  };
  if (std::ranges::any_of(open_, is_same)) {
    throw SyntaxError(field,
                      fmt::format("{} includes itself", in_quotes(path.filename().string())));
  }
  if (open_.size() > kMaxIncludeNesting) {
    throw SyntaxError(field,
                      fmt::format("includes nest beyond the limit of {}", kMaxIncludeNesting));
  }
  if (++includes_ > kMaxIncludes) {
    throw SyntaxError(field,
                      fmt::format("the scene is beyond the limit of {} includes", kMaxIncludes));
  }
  try {
    open_.push_back(&sources_.load(path));
  } catch (const InputError& error) {
    throw SyntaxError(field, error.what() + std::string(advice));
  }
}

}  // namespace mpitrace
