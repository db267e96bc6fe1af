#pragma once

#include <vector>

#include "common/scene/particles/rows.h"

namespace mpitrace {

// A condition on a particle's columns. Every comparison with a missing value is false.
struct Selection {
  enum class Operator : std::uint32_t {
    kLess,
    kAtMost,
    kEqual,
    kUnequal,
    kAtLeast,
    kGreater,
    kAnd,
    kOr
  };

  // A comparison of a column with a number or another column, or else a logical operator.
  struct Term {
    Operator op = Operator::kAnd;
    std::uint32_t compares_columns = 0;
    ColumnReader left{};
    ColumnReader right{};
    double number = 0;
  };

  // The terms are in postfix order. Without any, all particles are selected.
  std::vector<Term> terms;

  // Returns 1 for each selected row, and 0 for the others.
  std::vector<std::uint8_t> flags(const RowSpan& rows) const;
  // Returns false only if no row whose columns lie within these ranges is selected.
  bool may_hold(std::span<const ValueRange> ranges) const;
};

}  // namespace mpitrace
