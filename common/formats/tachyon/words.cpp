#include "common/formats/tachyon/words.h"

namespace mpitrace {

TachyonWords::TachyonWords(TextStream& stream) : stream_(&stream), texts_{stream.next()} {
  tokens_.reset(*texts_[0]);
}

bool TachyonWords::accept_any_word(std::string_view keyword) {
  const SourceSpan before = here();
  if (equal_ignoring_case(next(), keyword)) return true;
  return_to(before);
  return false;
}

SourceSpan TachyonWords::numeric_word() {
  const SourceSpan word = next();
  if (!looks_numeric(word)) return_to(word);
  return word;
}

double TachyonWords::part_of_normal(std::string_view what) {
  if (double value = 0; tokens_.take_number(value, -kMaxMagnitude, kMaxMagnitude)) return value;
  const SourceSpan word = next();
  if (equal_ignoring_case(word.substr(word.starts_with('-') ? 1 : 0, 3), "nan")) return 0;
  return_to(word);
  return number(what);
}

SourceSpan TachyonWords::next_in_later_piece(SourceSpan end) {
  for (bool is_blank = false;; is_blank = true) {
    if (current_ + 1 == texts_.size()) {
      TextStream::Text text = stream_->next();
      if (!text) return end;
      // No place can point into a piece without words, unless it is the last.
      if (is_blank) texts_.resize(current_--);
      texts_.push_back(std::move(text));
    }
    tokens_.reset(*texts_[++current_]);
    if (const SourceSpan word = tokens_.next(); !word.empty()) return word;
  }
}

bool TachyonWords::is_in_current_piece(SourceSpan place) const {
  if (texts_.size() < 2) return true;
  const std::less_equal<> in_order;
  return in_order(texts_[current_]->begin(), place.data()) &&
         in_order(place.data(), texts_[current_]->end());
}

void TachyonWords::return_to(SourceSpan word) {
  while (!is_in_current_piece(word)) tokens_.reset(*texts_.at(--current_));
  tokens_.return_to(word);
}

void TachyonWords::drop_pieces_from(std::size_t first) {
  texts_.erase(texts_.begin() + static_cast<std::ptrdiff_t>(first),
               texts_.begin() + static_cast<std::ptrdiff_t>(current_));
  current_ = first;
}

void TachyonWords::parse_in_parallel(const TextStream::Parse& parse) {
  stream_->parse_in_parallel([parse](std::string_view text) {
    // A word must follow the piece, since a message about the file's end points at the last word.
    const char after = *text.end();
    return after > ' ' && after <= '~' && after != '#' ? parse(text) : TextStream::Merge();
  });
}

}  // namespace mpitrace
