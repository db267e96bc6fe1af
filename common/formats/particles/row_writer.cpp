#include "common/formats/particles/row_writer.h"

#include <charconv>

#include "common/formats/particles/elements.h"
#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// Writers that run out of digits go on in hybrid-36, or give up with stars, which count as 0.
std::int32_t serial_number(std::string_view word) {
  constexpr int kBase = 36;
  std::int64_t number = 0;
  const auto parses = [&](int base) {
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base);
    return error == std::errc() && end == word.end();
  };
  if (parses(10)) return std::clamp<std::int64_t>(number, INT32_MIN, INT32_MAX);
  if (word.size() > 5 || word.empty() || word[0] < 'A' || !parses(kBase)) return 0;
  std::int64_t unit = 1;
  for (std::size_t i = 1; i < word.size(); ++i) unit *= kBase;
  return number + (word[0] >= 'a' ? 16 : -10) * unit +
         static_cast<std::int64_t>(kPowersOfTen[word.size()]);
}

}  // namespace

RowWriter::RowWriter(const Frame& frame, const Columns& columns)
    : numbers(frame.words + 1),
      texts(frame.words + 1),
      frame_(frame),
      is_binary_(frame.is_binary()),
      is_transformed_(frame.to_position != Affine{}),
      uses_(frame.words + 1),
      width_(columns.size()) {
  const auto use = [&](int word, Use how) {
    if (word == kNoWord) return;
    uses_[word] |= is_binary_ ? kNumber : how;
    words_used_ = std::max<std::size_t>(words_used_, word + 1);
  };
  for (int axis = 0; axis < 3; ++axis) {
    use(frame.position_words[axis], kNumber);
    position_words_[axis] = index_of(frame.position_words[axis]);
  }
  for (const Column& column : std::span(columns).subspan(kPositionColumns)) {
    const Field& field = *std::ranges::find(frame.fields, column.name, &Field::name);
    outputs_.push_back({field.name, field.kind, field.reading, field.word});
    const bool is_label = field.kind == ColumnKind::kLabel;
    if (is_label) outputs_.back().known.resize(1024);
    use(field.word, is_label || field.reading == Field::Reading::kSerial ? kText : kNumber);
    if (field.reading != Field::Reading::kElementOfAtom) continue;
    const auto& [element, name, residue, record] = frame.atom_words;
    for (const int word : {element, name, residue, record}) use(word, kText);
  }
}

void RowWriter::refuse_position(const char* place) const {
  const auto is_finite = [&](int word) { return std::isfinite(numbers[word]); };
  if (std::ranges::all_of(position_words_, is_finite)) {
    throw LineError({place, 0},
                    fmt::format("a position is beyond the limit of {:g}", kMaxMagnitude));
  }
  if (!frame_.may_lack_positions)
    throw LineError({place, 0}, "the position is missing, or is not a finite number");
}

std::string_view RowWriter::key_of(const Output& output) {
  if (is_binary_) return {reinterpret_cast<const char*>(&numbers[output.word]), sizeof(double)};
  if (output.reading != Field::Reading::kElementOfAtom) return texts[output.word];
  const auto& [element, name, residue, record] = frame_.atom_words;
  const std::string_view symbol = trimmed(texts[index_of(element)]);
  if (!symbol.empty() && symbol.back() >= 'A' && is_element(symbol)) return symbol;
  key_.clear();
  for (const int word : {name, residue, record}) key_.append(texts[index_of(word)]) += '\n';
  return key_;
}

std::string RowWriter::label_text(const Output& output, std::string_view key) const {
  std::string text =
      is_binary_ ? fmt::format("{}", numbers[output.word]) : std::string(trimmed(key));
  if (output.reading == Field::Reading::kPlain) return text;
  if (key.data() != key_.data()) return element_of_word(text);
  const auto& [element, name, residue, record] = frame_.atom_words;
  return element_of_atom(texts[index_of(name)], texts[index_of(residue)],
                         texts[index_of(record)] == "HETATM");
}

Value RowWriter::convert(Output& output, const char* place) {
  if (output.reading == Field::Reading::kSerial) return serial_number(trimmed(texts[output.word]));
  if (output.kind == ColumnKind::kInteger) {
    const double number = numbers[output.word];
    if (number >= INT32_MIN && number <= INT32_MAX && static_cast<std::int32_t>(number) == number)
      return static_cast<std::int32_t>(number);
    throw LineError({place, 0}, fmt::format("{} must be a whole number of 32 bits, not {}",
                                            in_quotes(output.name), number));
  }
  const std::string_view key = key_of(output);
  std::uint32_t hash = 0;
  for (const char letter : key) hash = (hash + static_cast<unsigned char>(letter)) * 0x9e3779b1U;
  KnownLabel& known = output.known[hash >> 22U];
  if (known.is_valid && std::ranges::equal(known.key, key, std::equal_to())) return known.label;

  std::string text = printable(label_text(output, key));
  const Value label = label_of(text);
  if (label < kNamedLabelBit) text = std::to_string(label);
  add_label(output.new_labels, label, text, output.name);
  known = {std::string(key), label, true};
  return label;
}

RowValues RowWriter::take_rows(Columns& columns) {
  RowValues rows(size_);
  populate_pages(std::as_bytes(std::span(rows)));
  std::copy_n(rows_.begin(), std::exchange(size_, 0), rows.begin());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].range = range_of({rows, width_}, reader_of(columns, i));
    if (i >= kPositionColumns)
      columns[i].labels = std::exchange(outputs_[i - kPositionColumns].new_labels, {});
  }
  return rows;
}

}  // namespace mpitrace
