#include "common/formats/particles/scanners.h"

#include "common/formats/limits.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {

void refuse_frame_start(FileCursor& cursor, const Frame& frame, std::string_view what) {
  const std::string found = in_quotes(trimmed(cursor.peek_line().value_or("")));
  cursor.refuse(frame.number == 1
                    ? fmt::format("expected {}, not {}", what, found)
                    : fmt::format("expected {}, not {}; has frame {} just the {} that it counts, "
                                  "and no blank line?",
                                  what, found, frame.number - 1,
                                  counted(frame.records, "particle")));
}

std::uint64_t take_count(FileCursor& cursor, const Frame& frame) {
  const std::optional<std::string_view> line = cursor.peek_line();
  const std::vector<std::string_view> words = words_in(line.value_or("0"));
  const double count = words.empty() ? -1 : to_number(words[0]).value_or(-1);
  if (count < 0 || count != std::floor(count) || (words.size() > 1 && to_number(words[1])))
    refuse_frame_start(cursor, frame, "the number of particles");
  if (count > kMaxParticles)
    cursor.refuse(fmt::format("the count is beyond the limit of {} particles", kMaxParticles));
  cursor.take_line();
  return static_cast<std::uint64_t>(count);
}

void check_column_count(std::size_t count, std::optional<std::uint64_t> line) {
  if (count <= kMaxColumns) return;
  const std::string cause = fmt::format("it is beyond the limit of {} columns", kMaxColumns);
  if (line) refuse_at_line(*line, cause);
  throw InputError(cause);
}

Vec3 position_in_words(const std::vector<std::string_view>& words, const Frame& frame) {
  const auto along = [&](int axis) {
    const int word = frame.position_words[axis];
    return word < std::ssize(words) ? number_in_word(words[word]).value_or(0) : 0;
  };
  return {along(0), along(1), along(2)};
}

std::vector<double> take_numbers(FileCursor& cursor, std::size_t least, std::string_view what) {
  const std::uint64_t line = cursor.line();
  const std::string text(cursor.take_line());
  std::vector<double> numbers;
  bool is_valid = true;
  for (const std::string_view word : words_in(text)) {
    numbers.push_back(number_in_word(word).value_or(HUGE_VAL));
    is_valid &= std::abs(numbers.back()) <= kMaxMagnitude;
  }
  if (is_valid && numbers.size() >= least) return numbers;
  const std::string cause = fmt::format("expected {}, not {}", what, in_quotes(trimmed(text)));
  if (cursor.is_at_end()) throw CutShort(fmt::format("line {}: {}", line, cause));
  refuse_at_line(line, cause);
}

}  // namespace mpitrace
