#include "common/formats/file_stack.h"

#include <algorithm>

#include "common/formats/fields.h"
#include "common/formats/limits.h"
#include "common/formats/text/words.h"

namespace mpitrace {

std::filesystem::path path_from(const std::filesystem::path& folder, std::string_view written,
                                Sources& sources) {
  std::string name(written);
  if (!sources.exists(folder / name)) std::ranges::replace(name, '\\', '/');
  return folder / name;
}

std::optional<std::filesystem::path> in_other_case(const std::filesystem::path& path,
                                                   ReadContext& context) {
  const std::vector matches = context.sources.in_any_case(path);
  if (matches.empty()) return std::nullopt;
  if (matches.size() > 1)
    context.diagnostics.note(fmt::format(
        "{} is there only in other letter cases, of which {} is taken and {} is not",
        printable(path.string()), printable(matches[0].string()), printable(matches[1].string())));
  return matches[0];
}

std::filesystem::path FileStack::path_in(SourceSpan field, std::string_view what) const {
  SourceSpan name = field;
  if (name.starts_with('"')) {
    if (name.size() < 2 || !name.ends_with('"'))
      throw SyntaxError(field, "the quote is never closed");
    name = name.substr(1, name.size() - 2);
  }
  if (name.empty()) throw_expected(name, what, "a path");
  std::filesystem::path path = path_from(top().path.parent_path(), name, sources_);
  std::error_code ignored;
  if (current_folder_ == CurrentFolder::kFirst ||
      (current_folder_ == CurrentFolder::kLast && !sources_.exists(path))) {
    if (auto here = path_from({}, name, sources_); sources_.exists(here)) path = here;
  }
  if (!sources_.exists(path)) path = in_other_case(path, context_).value_or(path);
  // Reading *field.end() is safe, because more text or a null character follows.
  const bool runs_into_comment = name == field && (*field.end() == '#' || *field.end() == '/');
  if (runs_into_comment && !std::filesystem::is_regular_file(path, ignored))
    throw SyntaxError(field, "a comment cuts the path short; quote one that holds # or //");
  return path;
}

void FileStack::include(SourceSpan field, const std::function<void(TextStream&)>& read,
                        std::string_view advice) {
  const std::filesystem::path path = path_in(field, "the file to include");
  if (open_.size() > kMaxIncludeNesting)
    throw LimitError(field, "the nesting of includes", kMaxIncludeNesting);
  try {
    TextStream stream(path, cut_, context_);
    const SourceFile& file = stream.file();
    const auto is_same = [&](const SourceFile* open) { return open->real_path == file.real_path; };
    if (std::ranges::any_of(open_, is_same)) {
      throw LimitError(field,
                       fmt::format("{} includes itself", in_quotes(path.filename().string())));
    }
    if (file.is_repeat) count_repeat(field, file);
    read_on_top(stream, read);
  } catch (const InputError& error) {
    throw SyntaxError(field, error.what() + std::string(advice));
  }
}

void FileStack::read_on_top(TextStream& stream, const std::function<void(TextStream&)>& read) {
  open_.push_back(&stream.file());
  std::exception_ptr failure;
  try {
    read(stream);
  } catch (const SyntaxError&) {
    failure = std::current_exception();
  } catch (...) {
    open_.pop_back();
    throw;
  }
  open_.pop_back();
  // The scene may go on after a failure, and then depends on the whole file.
  stream.finish();
  if (failure) std::rethrow_exception(failure);
}

void FileStack::count_repeat(SourceSpan field, const SourceFile& file) {
  repeated_bytes_ += sources_.text_bytes(file);
  if (++repeats_ > kMaxRepeatedIncludes || repeated_bytes_ > kMaxRepeatedBytes) {
    throw LimitError(
        field, "including files again",
        fmt::format("{} times and {} MiB", kMaxRepeatedIncludes, kMaxRepeatedBytes >> 20U));
  }
}

}  // namespace mpitrace
