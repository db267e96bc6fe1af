#include "common/formats/assets/wavefront_lines.h"

#include <utility>

#include "common/formats/assets/model_stream.h"
#include "common/formats/text/text_check.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {

bool starts_as_wavefront(std::string_view head) { return head.find('\0') >= 512; }

void check_wavefront_start(std::string_view head) {
  if (!starts_as_wavefront(head)) refuse_binary(head);
}

std::size_t size_of_whole_statements(std::string_view text) {
  const std::size_t all_lines = size_of_whole_lines(text);
  // A continued statement skips empty lines and comments, but ends with any other plain line.
  for (std::size_t end = all_lines; end > 0;) {
    const std::size_t last = text.find_last_not_of("\r\n", end - 1);
    if (last == std::string_view::npos) break;
    const std::size_t start = text.find_last_of("\r\n", last) + 1;
    const std::string_view line = trim_front(text.substr(start, end - start));
    if (line[0] > '#' && line[0] <= 'z' && line.find('\\') == std::string_view::npos) return end;
    end = start;
  }
  return text.substr(0, all_lines).find('\\') == std::string_view::npos ? all_lines : 0;
}

std::string_view WavefrontLines::next_keyword() {
  if (std::exchange(has_begun_, true)) tokens_.skip_line();
  return tokens_.next();
}

std::string_view WavefrontLines::word() {
  std::string_view word = tokens_.next_on_line();
  while (word == "\\") word = tokens_.next();
  if (word.ends_with('\\')) {
    word.remove_suffix(1);
    tokens_.return_to({word.end(), 1});
  }
  return word;
}

const std::vector<double>& WavefrontLines::numbers() {
  numbers_.clear();
  while (!is_at_line_end()) {
    if (std::array<double, 1> plain{}; tokens_.take_numbers_on_line(plain, -HUGE_VAL, HUGE_VAL)) {
      numbers_.push_back(plain[0]);
      continue;
    }
    const std::string_view next = word();
    const std::optional<double> number = to_number_in_any_locale(next);
    if (!number && !next.empty()) tokens_.return_to(next);
    if (!number) break;
    numbers_.push_back(*number);
  }
  return numbers_;
}

}  // namespace mpitrace
