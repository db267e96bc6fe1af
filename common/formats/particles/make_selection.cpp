#include "common/formats/particles/make_selection.h"

#include "common/formats/particles/elements.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {
namespace {

double operand_of(const WrittenTerm& term, const Column& column) {
  const std::optional<double> number = to_number(term.right);
  const bool is_ordering =
      term.op != Selection::Operator::kEqual && term.op != Selection::Operator::kUnequal;
  if (column.kind == ColumnKind::kLabel && !is_ordering) return label_in(column, term.right);
  if (!number || (column.kind == ColumnKind::kLabel && column.range.high >= kNamedLabelBit)) {
    throw InputError(fmt::format(
        fmt::runtime(column.kind == ColumnKind::kLabel
                         ? "only == and != can compare {} with {}, since names have no order"
                         : "its column {} holds numbers, which {} is not"),
        in_quotes(column.name), in_quotes(term.right)));
  }
  // The number is rounded as the column's values were, so that it still equals those it equalled.
  if (column.kind != ColumnKind::kReal || std::abs(*number) > 1e38) return *number;
  return ColumnReader{0, column.kind, column.offset}.number(value_of(*number - column.offset));
}

}  // namespace

// A word beside a label is a value, so that `name==X` does not mean the column x.
std::optional<std::size_t> right_column(const WrittenTerm& term, const Column& left,
                                        const Columns& columns) {
  if (left.kind == ColumnKind::kLabel || term.is_right_quoted || to_number(term.right))
    return std::nullopt;
  return require_column(columns, term.right);
}

Value label_in(const Column& column, std::string_view text) {
  return label_of(column.name == "element" && is_element(text) ? element_of_word(text)
                                                               : printable(text));
}

Selection make_selection(std::string_view text, const Columns& columns) {
  Selection selection;
  for (const WrittenTerm& written : parse_selection(text)) {
    Selection::Term& term = selection.terms.emplace_back();
    term.op = written.op;
    if (written.left.empty()) continue;
    const std::size_t left = require_column(columns, written.left);
    term.left = reader_of(columns, left);
    if (const std::optional<std::size_t> right = right_column(written, columns[left], columns)) {
      term.compares_columns = 1;
      term.right = reader_of(columns, *right);
    } else {
      term.number = operand_of(written, columns[left]);
    }
  }
  return selection;
}

Selection framing_selection(std::string_view text, const Columns& columns) {
  const auto is_measured = [](const ColumnReader& column) {
    return column.kind == ColumnKind::kReal && column.index >= kPositionColumns;
  };
  // An operand without terms is true.
  std::vector<Selection> operands;
  for (const Selection::Term& term : make_selection(text, columns).terms) {
    if (term.op < Selection::Operator::kAnd) {
      operands.emplace_back();
      if (!is_measured(term.left) && !(term.compares_columns != 0 && is_measured(term.right)))
        operands.back().terms = {term};
      continue;
    }
    const std::vector<Selection::Term> right = std::move(operands.back().terms);
    operands.pop_back();
    std::vector<Selection::Term>& left = operands.back().terms;
    const bool has_both = !left.empty() && !right.empty();
    left.insert(left.end(), right.begin(), right.end());
    if (has_both) {
      left.push_back(term);
    } else if (term.op == Selection::Operator::kOr) {
      left.clear();
    }
  }
  return operands.empty() ? Selection() : operands[0];
}

}  // namespace mpitrace
