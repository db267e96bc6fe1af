#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>

#include "common/base/uninitialized_vector.h"
#include "common/math/vec3.h"

// Particles as a file has them, before they get a size and a colour: a table with a row for each.
namespace mpitrace {

// One cell of the table. The column's kind says what its bits mean.
using Value = std::uint32_t;

enum class ColumnKind : std::uint32_t {
  // A float, which is NaN for a missing value.
  kReal,
  // A signed integer.
  kInteger,
  // A category, such as a type or a chain. A whole number stands for itself, and any other text has
  // a hash with kNamedLabelBit set.
  kLabel,
};

inline constexpr Value kNamedLabelBit = 1U << 31U;

// The first three columns are always x, y and z.
inline constexpr std::size_t kPositionColumns = 3;

inline float real_of(Value value) { return std::bit_cast<float>(value); }
inline Value value_of(double real) { return std::bit_cast<Value>(static_cast<float>(real)); }

// A closed interval, which starts out empty.
struct ValueRange {
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();

  bool empty() const { return low > high; }
  void add(const ValueRange& other) {
    *this = {std::min(low, other.low), std::max(high, other.high)};
  }
};

// Reads one column of a row as a number.
struct ColumnReader {
  std::uint32_t index = 0;
  ColumnKind kind = ColumnKind::kReal;
  // Reals are stored less this. Only positions have one, so that floats serve far from the origin.
  double offset = 0;

  double number(Value value) const {
    if (kind == ColumnKind::kReal) return offset + real_of(value);
    return kind == ColumnKind::kInteger ? static_cast<double>(static_cast<std::int32_t>(value))
                                        : static_cast<double>(value);
  }
  double operator()(const Value* row) const { return number(row[index]); }
};

// Some rows of the table, which it does not own.
struct RowSpan {
  std::span<const Value> values;
  std::size_t width = kPositionColumns;

  std::size_t size() const { return values.size() / width; }
  const Value* operator[](std::size_t row) const { return values.data() + row * width; }
  RowSpan part(std::size_t first, std::size_t most) const {
    return {values.subspan(first * width, std::min(most, size() - first) * width), width};
  }
};

using RowValues = UninitializedVector<Value>;

// Returns the interval that the column's finite values span.
inline ValueRange range_of(const RowSpan& rows, const ColumnReader& column) {
  // Two ranges make two short chains of dependent instructions.
  std::array<ValueRange, 2> ranges;
  const auto add = [&](ValueRange& range, std::size_t row) {
    if (const double number = column(rows[row]); std::isfinite(number)) range.add({number, number});
  };
  for (std::size_t i = 0, count = rows.size(); i < count; i += 2) {
    add(ranges[0], i);
    add(ranges[1], std::min(i + 1, count - 1));
  }
  ranges[0].add(ranges[1]);
  return ranges[0];
}

}  // namespace mpitrace
