#include "common/formats/read_context.h"

#include "common/formats/text/words.h"

namespace mpitrace {

void ReadContext::report_unsupported(SourceSpan place, std::string_view what,
                                     std::string_view instead) {
  if (options.skip_unknown)
    return diagnostics.warn(place, fmt::format("{} is not supported; {}", what, instead));
  diagnostics.error(place,
                    fmt::format("{} is not supported; with --skip-unknown, {}", what, instead));
}

void ReadContext::report_unknown(SourceSpan word, std::string_view kind,
                                 const std::vector<std::string_view>& known,
                                 std::string_view advice) {
  if (options.skip_unknown) {
    diagnostics.warn(word,
                     fmt::format("unknown {} {}; the line is skipped", kind, in_quotes(word)));
    return;
  }
  throw SyntaxError(
      word, fmt::format("unknown {} {}; did you mean '{}'? {}--skip-unknown skips such lines", kind,
                        in_quotes(word), nearest_name(word, known), advice));
}

void ReadContext::warn_if_ignored(const Assignment& assignment, SourceSpan place) {
  const Setting& setting = *assignment.setting;
  if (setting.applies_to(format)) return;
  diagnostics.warn(place, fmt::format("{} is only for .{} files, and is ignored", assignment.flag(),
                                      setting.sole_format));
}

}  // namespace mpitrace
