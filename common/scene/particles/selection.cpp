#include "common/scene/particles/selection.h"

namespace mpitrace {
namespace {

using Operator = Selection::Operator;
using Flags = std::vector<std::uint8_t>;

// Returns whether some number in `a` and some number in `b` compare so.
bool may_compare(Operator op, const ValueRange& a, const ValueRange& b) {
  switch (op) {
    case Operator::kLess:
      return a.low < b.high;
    case Operator::kAtMost:
      return a.low <= b.high;
    case Operator::kEqual:
      return a.low <= b.high && a.high >= b.low;
    case Operator::kUnequal:
      return a.low < b.high || a.high > b.low;
    case Operator::kAtLeast:
      return a.high >= b.low;
    default:
      return a.high > b.low;
  }
}

// Evaluates the terms for `count` cases. range(i, column) gives a column's values in case i.
Flags evaluate(std::span<const Selection::Term> terms, std::size_t count, const auto& range) {
  if (terms.empty()) return Flags(count, 1);
  std::vector<Flags> stack;
  for (const Selection::Term& term : terms) {
    if (term.op < Operator::kAnd) {
      Flags& flags = stack.emplace_back(count);
      for (std::size_t i = 0; i < count; ++i) {
        const ValueRange right = term.compares_columns != 0 ? range(i, term.right)
                                                            : ValueRange{term.number, term.number};
        flags[i] = may_compare(term.op, range(i, term.left), right) ? 1 : 0;
      }
      continue;
    }
    const Flags second = std::move(stack.back());
    stack.pop_back();
    Flags& first = stack.back();
    for (std::size_t i = 0; i < count; ++i)
      first[i] = term.op == Operator::kAnd ? first[i] & second[i] : first[i] | second[i];
  }
  return std::move(stack.back());
}

}  // namespace

std::vector<std::uint8_t> Selection::flags(const RowSpan& rows) const {
  return evaluate(terms, rows.size(), [&](std::size_t row, const ColumnReader& column) {
    const double number = column(rows[row]);
    return std::isfinite(number) ? ValueRange{number, number} : ValueRange{};
  });
}

bool Selection::may_hold(std::span<const ValueRange> ranges) const {
  return evaluate(terms, 1, [&](std::size_t, const ColumnReader& column) {
           return ranges[column.index];
         })[0] != 0;
}

}  // namespace mpitrace
