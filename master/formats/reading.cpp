#include "master/formats/reading.h"

#include "master/text/words.h"

namespace mpitrace {

void Reading::meet_unknown(Place word, std::string_view kind,
                           const std::vector<std::string_view>& known) {
  if (options.skip_unknown) {
    diagnostics.warn(word,
                     fmt::format("unknown {} {}; the line is skipped", kind, in_quotes(word)));
    return;
  }
  throw SyntaxError(
      word, fmt::format("unknown {} {}; did you mean '{}'? --skip-unknown skips such lines", kind,
                        in_quotes(word), nearest_name(word, known)));
}

}  // namespace mpitrace
