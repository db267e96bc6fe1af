#pragma once

#include <functional>

#include "common/formats/particles/frame.h"

namespace mpitrace {

// The error of a file that ends within a frame.
class CutShort : public InputError {
 public:
  using InputError::InputError;
};

// The start of a line.
struct LineMark {
  std::uint64_t offset = 0;
  std::uint64_t line = 0;
};

// Goes once through a particle file, to find and hash its frames. Failures throw InputError with
// the bare cause.
class FileCursor {
 public:
  // Counts the lines in a range of the file, in parts. Returns the start of the line after each
  // part's last line end, with the number of line ends from `first` up to there.
  using LineCounter = std::function<std::vector<LineMark>(std::uint64_t first, std::uint64_t end)>;

  FileCursor(const std::filesystem::path& path, bool is_text);
  // Takes a file that was opened as binary for text. Nothing may have been taken from it.
  void start_text();

  // Returns at least `size` of the next bytes, or else all. They are valid until the next call.
  std::string_view peek(std::size_t size);
  // Skips some bytes that peek() has returned.
  void skip(std::size_t size);
  // Returns the next line without its end, or nothing at the end of the file.
  std::optional<std::string_view> peek_line();
  // Does the same, and skips the line. Throws CutShort at the end of the file.
  std::string_view take_line();
  // Skips any blank lines, and returns whether the file ends there.
  bool skip_blank_lines();
  // Returns whether nothing but blanks is left.
  bool is_at_end();

  // These return how many they have skipped, which is fewer only at the end of the file. A last
  // line without an end is left.
  std::uint64_t skip_lines(std::uint64_t count);
  std::uint64_t skip_bytes(std::uint64_t count);

  // These say that the frame's records start or end here.
  void begin_body(Frame& frame);
  void end_body(Frame& frame) const { frame.body.bytes = offset_ - frame.body.offset; }
  // These skip a body of frame.records lines or binary records. `count_line` is the line that gives
  // their number. Both throw CutShort.
  void skip_line_records(Frame& frame, std::uint64_t count_line);
  void skip_binary_records(Frame& frame, std::uint64_t bytes);

  std::uint64_t line() const { return line_; }
  [[noreturn]] void refuse(std::string_view cause) const { refuse_at_line(line_, cause); }

  // Returns the hash of the bytes since the last call.
  std::uint64_t take_hash() { return std::exchange(frame_hash_, {}).value(); }
  // Returns the hash of the whole file, if all of it has been seen.
  std::optional<std::uint64_t> whole_hash() const;
  bool was_cut_short() const { return file_.was_cut_short(); }

  // This is called with the number of a frame's records, before they are skipped. It may throw.
  std::function<void(std::uint64_t)> check_count = [](std::uint64_t) {};
  // If this is set, long bodies are not read here, so the hashes mean nothing. `marks` then gets
  // some of the last body's lines.
  LineCounter count_lines;
  std::vector<LineMark> marks;
  // A scanner says here why the file may be cut short, where its last frame could also be whole.
  std::string doubt;

 private:
  std::string_view buffered() const { return {buffer_.data() + start_, buffer_.size() - start_}; }
  void advance(std::size_t size, std::uint64_t lines);
  void jump_to(std::uint64_t offset);
  std::uint64_t jump_over_lines(std::uint64_t count);
  bool is_last_line_whole(std::string_view last, const Frame& frame) const;

  GzipFile file_;
  bool has_bare_returns_ = false;
  bool has_ended_ = false;
  UninitializedVector<char> buffer_;
  std::size_t start_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  // This is the last line that skip_line_records() has passed.
  std::string previous_record_;
  RunningHash frame_hash_;
  RunningHash whole_hash_;
};

}  // namespace mpitrace
