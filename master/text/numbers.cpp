#include "master/text/numbers.h"

#include "master/text/words.h"

namespace mpitrace {

int parse_whole(std::string_view text, int least, int most) {
  const std::optional<double> value = to_number(text);
  if (!value || *value != std::floor(*value) || *value < least || *value > most) {
    throw InputError(
        fmt::format("must be a whole number from {} to {}, not {}", least, most, in_quotes(text)));
  }
  return static_cast<int>(*value);
}

}  // namespace mpitrace
