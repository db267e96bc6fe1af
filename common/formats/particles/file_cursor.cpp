#include "common/formats/particles/file_cursor.h"

#include "common/formats/limits.h"
#include "common/formats/text/text_check.h"
#include "common/formats/text/text_position.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

constexpr std::size_t kCursorBytes = std::size_t{256} << 10U;

std::size_t decimals_of(std::string_view word) {
  return word.size() - std::min(word.size(), word.find('.'));
}

}  // namespace

FileCursor::FileCursor(const std::filesystem::path& path, bool is_text) : file_(path) {
  file_.start_indexing();
  if (!is_text) return;
  start_text();
  if (buffered().starts_with(kByteOrderMark)) skip(kByteOrderMark.size());
}

void FileCursor::start_text() {
  const std::string_view head = peek(kCursorBytes);
  refuse_binary(head.substr(0, 4096));
  has_bare_returns_ = head.find('\n') == std::string_view::npos;
  has_bare_returns_ &= head.find('\r') != std::string_view::npos;
  if (has_bare_returns_) std::ranges::replace(buffer_, '\r', '\n');
}

std::string_view FileCursor::peek(std::size_t size) {
  while (buffered().size() < size && !has_ended_) {
    buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(start_));
    start_ = 0;
    const std::size_t had = buffer_.size();
    buffer_.resize(had + kCursorBytes);
    const std::string_view added = file_.read({&buffer_[had], kCursorBytes});
    buffer_.resize(had + added.size());
    has_ended_ = added.size() < kCursorBytes;
    whole_hash_.add(added);
    if (has_bare_returns_) std::ranges::replace(buffer_, '\r', '\n');
    file_.point_before(offset_);
  }
  return buffered();
}

void FileCursor::advance(std::size_t size, std::uint64_t lines) {
  frame_hash_.add(buffered().substr(0, size));
  start_ += size;
  offset_ += size;
  line_ += lines;
}

void FileCursor::skip(std::size_t size) {
  advance(size, count_line_feeds(buffered().substr(0, size)));
}

std::optional<std::string_view> FileCursor::peek_line() {
  std::string_view text = peek(1);
  while (text.find('\n') == std::string_view::npos && !has_ended_) {
    if (text.size() > kMaxParticleLineBytes)
      refuse(fmt::format("it is beyond the limit of {} bytes", kMaxParticleLineBytes));
    text = peek(text.size() + 1);
  }
  return text.empty() ? std::nullopt : std::optional(text.substr(0, text.find('\n')));
}

std::string_view FileCursor::take_line() {
  const std::optional<std::string_view> text = peek_line();
  if (!text) throw CutShort(fmt::format("it ends at line {}, within a frame's header", line_));
  advance(std::min(text->size() + 1, buffered().size()), 1);
  return *text;
}

bool FileCursor::skip_blank_lines() {
  std::optional<std::string_view> text;
  while ((text = peek_line()) && trimmed(*text).empty()) take_line();
  return !text;
}

bool FileCursor::is_at_end() {
  constexpr std::size_t kLookAhead = 4096;
  return trimmed(peek(kLookAhead)).empty() && has_ended_;
}

void FileCursor::jump_to(std::uint64_t offset) {
  file_.seek(offset_ = offset, nullptr);
  buffer_.clear();
  start_ = 0;
  has_ended_ = false;
}

std::uint64_t FileCursor::jump_over_lines(std::uint64_t count) {
  constexpr std::uint64_t kFewLines = 1000;
  std::uint64_t skipped = 0;
  while (count_lines && file_.can_seek() && !has_bare_returns_ && count - skipped > kFewLines) {
    const std::string_view sample = peek(kCursorBytes / 2);
    const double likely_bytes = 1.1 * static_cast<double>(count - skipped) * sample.size() /
                                (count_line_feeds(sample) + 1.0);
    const std::uint64_t first_line = line_;
    const std::uint64_t end = std::min<double>(file_.size_hint(), offset_ + likely_bytes);
    const std::vector<LineMark> found = count_lines(offset_, std::max(end, offset_));
    for (const LineMark& mark : found) {
      if (mark.line > count - skipped) break;
      marks.push_back({mark.offset, line_ = first_line + mark.line});
    }
    if (line_ == first_line) break;
    jump_to(marks.back().offset);
    skipped += line_ - first_line;
    if (line_ - first_line < found.back().line) break;
  }
  return skipped;
}

std::uint64_t FileCursor::skip_lines(std::uint64_t count) {
  std::uint64_t skipped = jump_over_lines(count);
  while (skipped < count && peek_line()) {
    // Only about as much is counted as the lines will take, since a frame may be tiny.
    constexpr std::uint64_t kShortLine = 32;
    const std::size_t first_end = buffered().find('\n');
    if (first_end == std::string_view::npos) break;
    std::string_view text = buffered().substr(
        0, first_end + 1 + std::min<std::uint64_t>(count - skipped, kCursorBytes) * kShortLine);
    text = text.substr(0, text.rfind('\n') + 1);
    std::uint64_t lines = count_line_feeds(text);
    for (; lines > count - skipped; --lines)
      text = text.substr(0, text.rfind('\n', text.size() - 2) + 1);
    advance(text.size(), lines);
    skipped += lines;
  }
  return skipped;
}

std::uint64_t FileCursor::skip_bytes(std::uint64_t count) {
  const std::uint64_t first = offset_;
  if (count_lines && file_.can_seek()) {
    jump_to(std::max(first, std::min(first + count, file_.size_hint())));
    return offset_ - first;
  }
  while (offset_ - first < count && !peek(1).empty())
    advance(std::min<std::uint64_t>(buffered().size(), count - (offset_ - first)), 0);
  return offset_ - first;
}

void FileCursor::begin_body(Frame& frame) {
  frame.body = {offset_, 0, line_, file_.point_before(offset_)};
  frame.has_bare_returns = has_bare_returns_;
  marks.clear();
}

// Many editors write no end after the last line, but a simulation may have stopped within it.
bool FileCursor::is_last_line_whole(std::string_view last, const Frame& frame) const {
  if (file_.was_cut_short()) return false;
  const std::vector<std::string_view> words = words_in(last);
  const std::vector<std::string_view> before = words_in(previous_record_);
  if (words.empty() || frame.number == 1 || before.empty()) return !words.empty();
  return words.size() >= before.size() && decimals_of(words.back()) >= decimals_of(before.back());
}

void FileCursor::skip_line_records(Frame& frame, std::uint64_t count_line) {
  begin_body(frame);
  const auto refuse_count = [&](const std::string& reason) {
    throw CutShort(fmt::format("line {} counts {}, but {}", count_line,
                               counted(frame.records, "particle"), reason));
  };
  const std::uint64_t shortest_line = std::max<std::uint64_t>(2 * frame.words, 2);
  const std::uint64_t bytes_left =
      std::max(file_.max_size(), offset_ + buffered().size()) - offset_;
  if (frame.records > kMaxParticles || frame.records * shortest_line > 2 * bytes_left + 2)
    refuse_count("the rest of the file is too short for so many");
  check_count(frame.records);

  std::uint64_t found = skip_lines(frame.records - std::min<std::uint64_t>(frame.records, 2));
  for (std::optional<std::string_view> text; found < frame.records && (text = peek_line());
       ++found) {
    if (text->size() == buffered().size() && !is_last_line_whole(*text, frame)) break;
    previous_record_ = take_line();
  }
  if (found < frame.records) refuse_count(fmt::format("the file ends after {}", found));
  end_body(frame);
}

void FileCursor::skip_binary_records(Frame& frame, std::uint64_t bytes) {
  begin_body(frame);
  const bool may_fit = bytes <= std::max(file_.max_size(), offset_ + buffered().size()) - offset_;
  if (may_fit) check_count(frame.records);
  if (!may_fit || skip_bytes(bytes) < bytes) {
    throw CutShort(fmt::format("it ends before all of the {} that it counts",
                               counted(frame.records, "particle")));
  }
  end_body(frame);
}

std::optional<std::uint64_t> FileCursor::whole_hash() const {
  return has_ended_ && !file_.was_cut_short() ? std::optional(whole_hash_.value()) : std::nullopt;
}

}  // namespace mpitrace
