#pragma once

#include <string>

#include "common/scene/particles/selection.h"

namespace mpitrace {

// A Selection::Term, with its operands as they were typed.
struct WrittenTerm {
  Selection::Operator op;
  std::string left{};
  std::string right{};
  // A text in quotes is a value, even if a column has that name.
  bool is_right_quoted = false;
};

// Parses comparisons that are joined by `and`, `or`, `not` and parentheses, into postfix order.
// Throws InputError, with a message that is written to follow the setting's name.
std::vector<WrittenTerm> parse_selection(std::string_view text);

}  // namespace mpitrace
