#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/formats/sources.h"

namespace mpitrace {

// An error that abandons one statement of a scene. The reader records it, and continues with the
// next statement.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(SourceSpan where, const std::string& message)
      : std::runtime_error(message), place(where) {}

  SourceSpan place;
};

// An error that stops the reading: the input exceeds a limit in limits.h, or would never end.
class LimitError : public SyntaxError {
 public:
  using SyntaxError::SyntaxError;
  LimitError(SourceSpan where, std::string_view what, const auto& limit)
      : SyntaxError(where, fmt::format("{} is beyond the limit of {}", what, limit)) {}
};

// Collects the errors, warnings and notes about a scene.
class Diagnostics {
 public:
  static constexpr std::size_t kMaxShown = 20;

  // `strict` turns warnings into errors.
  Diagnostics(Places& places, bool strict) : places_(places), strict_(strict) {}

  void error(SourceSpan place, std::string message);
  // Records an error after which is_full() is true.
  void last_error(SourceSpan place, std::string message);

  // Warnings with the same message are shown once, at the first occurrence, with a count.
  void warn(SourceSpan place, const std::string& message, std::size_t count = 1);
  // Repeats the warnings of `other`, which must have dropped none.
  void add_warnings(const Diagnostics& other);

  // Records a remark on the scene as a whole, on a file or on a flag, once. `strict` ignores it.
  void note(const std::string& message) {
    if (noted_.insert(message).second) notes_.push_back(message);
  }
  const std::vector<std::string>& notes() const { return notes_; }

  bool has_errors() const { return !errors_.empty(); }
  bool failed() const { return has_errors() || (strict_ && !warnings_.empty()); }

  // Returns whether new warnings are being dropped, so that composing one is wasted work.
  bool drops_warnings() const { return warnings_dropped_; }
  // Returns whether new errors are being dropped, so that the reader should stop.
  bool is_full() const { return closed_ || errors_.size() > kMaxShown; }

  // Formats each message as FILE:LINE:COLUMN: with its source line and a caret, in file order.
  std::string to_text(const Sources& sources) const;

 private:
  struct Entry {
    SourceSpan place;
    std::string message;
    std::size_t count = 1;
    bool is_error = false;
    // This many different warnings came before this one.
    std::size_t rank = 0;
  };

  Places& places_;
  bool strict_;
  std::vector<Entry> errors_;
  std::map<std::string, Entry> warnings_;
  std::vector<std::string> notes_;
  std::set<std::string> noted_;
  bool warnings_dropped_ = false;
  bool closed_ = false;
};

}  // namespace mpitrace
