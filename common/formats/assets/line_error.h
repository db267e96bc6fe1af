#pragma once

#include <fmt/format.h>

#include <string>

#include "common/base/error.h"

namespace mpitrace {

// An error at a place in a model's text, which whoever holds that text can give a line number.
class LineError : public InputError {
 public:
  LineError(std::string_view where, const std::string& cause)
      : InputError(cause), place(where.data()) {}

  const char* place;
};

[[noreturn]] inline void refuse_at_line(std::size_t line, std::string_view cause) {
  throw InputError(fmt::format("line {}: {}", line, cause));
}

}  // namespace mpitrace
