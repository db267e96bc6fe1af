#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/formats/sources.h"

namespace mpitrace {

// Abandons one statement of a scene. Its reader records it, and goes on with the next.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(SourceSpan where, const std::string& message)
      : std::runtime_error(message), place(where) {}

  SourceSpan place;
};

// Input beyond one of limits.h, or without end. It is the last error of its scene.
class LimitError : public SyntaxError {
 public:
  using SyntaxError::SyntaxError;
  LimitError(SourceSpan where, std::string_view what, const auto& limit)
      : SyntaxError(where, fmt::format("{} is beyond the limit of {}", what, limit)) {}
};

// What a reader has to say about a scene.
class Diagnostics {
 public:
  static constexpr std::size_t kMaxShown = 20;

  // `strict` makes errors of the warnings.
  explicit Diagnostics(bool strict) : strict_(strict) {}

  void error(SourceSpan place, std::string message);
  void last_error(SourceSpan place, std::string message);

  // Warnings with one message are shown once, at the first place, with a count.
  void warn(SourceSpan place, const std::string& message);

  bool has_errors() const { return !errors_.empty(); }
  bool failed() const { return has_errors() || (strict_ && !warnings_.empty()); }

  // Whether there is no point in working out another warning.
  bool drops_warnings() const { return warnings_dropped_; }
  // Whether there is no point in reading on.
  bool is_full() const { return closed_ || errors_.size() > kMaxShown; }

  // Each as FILE:LINE:COLUMN: with its line and a caret, in the files' order.
  std::string to_text(const Sources& sources) const;

 private:
  struct Entry {
    SourceSpan place;
    std::string message;
    std::size_t count = 1;
    bool is_error = false;
  };

  bool strict_;
  std::vector<Entry> errors_;
  std::map<std::string, Entry> warnings_;
  bool warnings_dropped_ = false;
  bool closed_ = false;
};

}  // namespace mpitrace
