#include "common/formats/particles/read_rows.h"

#include "common/formats/assets/ply_values.h"
#include "common/formats/particles/row_writer.h"
#include "common/formats/particles/scanners.h"
#include "common/formats/particles/table_cells.h"
#include "common/formats/text/numbers.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {
namespace {

double number_or_missing(std::string_view word) {
  if (const std::optional<double> number = to_number(word)) return *number;
  if (is_missing_number(word)) return std::numeric_limits<double>::quiet_NaN();
  if (const std::optional<double> number = number_in_word(word)) return *number;
  throw LineError(word, in_quotes(word) + " is no number");
}

template <bool kIsBare>
bool is_gap(char letter) {
  return static_cast<unsigned char>(letter) <= ' ' ||
         (kIsBare && (letter == ',' || letter == ';' || letter == '"'));
}

[[noreturn]] void refuse_word_count(const char* line, std::size_t found, const Frame& frame,
                                    const RowWriter& writer) {
  const std::size_t wanted = frame.words_vary ? writer.words_used() : frame.words;
  const bool is_long_row = frame.layout == Records::kBareColumns && found > frame.words;
  throw LineError(
      {line, 0},
      fmt::format("expected a particle's {}, but there {} {}{}",
                  counted(is_long_row ? frame.words : wanted, "column"), found == 1 ? "is" : "are",
                  found, is_long_row ? "; decimal commas must be written as points" : ""));
}

// Parses the lines that start before `stop`. Each must end in LF, with four more bytes after it.
template <bool kIsBare>
void parse_word_lines(const char* at, const char* stop, const Frame& frame, RowWriter& writer) {
  const std::uint8_t* const uses = writer.uses().data();
  const std::size_t words = frame.words;
  while (at < stop) {
    const char* const line = at;
    std::size_t count = 0;
    for (;; ++count) {
      while (*at != '\n' && is_gap<kIsBare>(*at)) ++at;
      if (*at == '\n') break;
      if (kIsBare && starts_table_comment({at, stop})) {
        at = std::find(at, stop, '\n');
        break;
      }
      const char* const word = at;
      const std::size_t index = std::min(count, words);
      if (uses[index] == RowWriter::kNumber) {
        at = parse_number(word, DistantEnd{stop}, writer.numbers[index]);
        if (at != nullptr && is_gap<kIsBare>(*at)) continue;
      }
      for (at = word + 1; !is_gap<kIsBare>(*at);) ++at;
      if (uses[index] == RowWriter::kUnused) continue;
      writer.texts[index] = {word, at};
      if ((uses[index] & RowWriter::kNumber) != 0)
        writer.numbers[index] = number_or_missing({word, at});
    }
    ++at;
    if (kIsBare && count == 0) continue;
    if (frame.words_vary ? count < writer.words_used() : count != words)
      refuse_word_count(line, count, frame, writer);
    writer.write(line);
  }
}

// The last lines are parsed from a padded copy, so that no loop need look for the text's end.
template <bool kIsBare>
void parse_words(std::string_view text, const Frame& frame, RowWriter& writer) {
  constexpr std::size_t kPadding = 8;
  const std::size_t safe =
      text.size() > kPadding ? text.rfind('\n', text.size() - kPadding) + 1 : 0;
  parse_word_lines<kIsBare>(text.data(), text.data() + safe, frame, writer);
  std::string rest(text.substr(safe));
  if (!rest.empty() && !rest.ends_with('\n')) rest += '\n';
  rest.append(kPadding, '\n');
  try {
    parse_word_lines<kIsBare>(rest.data(), &rest[rest.size() - kPadding], frame, writer);
  } catch (const LineError& error) {
    throw LineError(text.substr(std::min(text.size(), safe + (error.place - rest.data()))),
                    error.what());
  }
}

void set_word(RowWriter& writer, std::size_t index, std::string_view word) {
  writer.texts[index] = word;
  if ((writer.uses()[index] & RowWriter::kNumber) != 0)
    writer.numbers[index] = number_or_missing(trimmed(word));
}

void parse_delimited_lines(std::string_view text, const Frame& frame, RowWriter& writer) {
  std::vector<std::string_view> cells;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    split_cells(line, frame.delimiter, cells);
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    while (cells.size() > frame.words && cells.back().empty()) cells.pop_back();
    if (cells.size() > frame.words || cells.size() < writer.words_used())
      refuse_word_count(line.data(), cells.size(), frame, writer);
    for (std::size_t i = 0; i < writer.words_used(); ++i) set_word(writer, i, cells[i]);
    writer.write(line.data());
  }
}

void parse_fixed_lines(std::string_view text, const Frame& frame, RowWriter& writer) {
  constexpr std::size_t kEndOfPdbSerial = 11;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    // A serial number that has outgrown its place may have moved the rest of the line.
    std::size_t shift = 0;
    if (frame.layout == Records::kPdb) {
      if (!is_atom_record(line)) continue;
      if (line.size() > kEndOfPdbSerial && line[kEndOfPdbSerial] >= '0' &&
          line[kEndOfPdbSerial] <= '9')
        shift = std::min(line.size(), line.find(' ', kEndOfPdbSerial)) - kEndOfPdbSerial;
    }
    for (std::size_t i = 0; i < writer.words_used(); ++i) {
      if (writer.uses()[i] == RowWriter::kUnused) continue;
      const WordPlace& place = frame.places[i];
      const std::size_t first = place.first + (place.first >= kEndOfPdbSerial ? shift : 0);
      const std::size_t size =
          place.size + (place.first + place.size == kEndOfPdbSerial ? shift : 0);
      set_word(writer, i, line.substr(std::min(first, line.size()), size));
    }
    writer.write(line.data());
  }
}

void parse_cif_rows(std::string_view text, const Frame& frame, RowWriter& writer) {
  for (std::string_view first; !(first = take_cif_token(text)).empty();
       writer.write(first.data())) {
    for (std::size_t i = 0; i < frame.words; ++i) {
      std::string_view token = i == 0 ? first : take_cif_token(text);
      if (writer.uses()[i] == RowWriter::kUnused) continue;
      if (token == "." || token == "?") token.remove_prefix(1);
      if (token.size() > 1 && (token[0] == '"' || token[0] == '\''))
        token = token.substr(1, token.size() - 2);
      set_word(writer, i, token);
    }
  }
}

void parse_binary_records(std::string_view bytes, const Frame& frame, RowWriter& writer) {
  const PlyHeader::Format order = frame.layout == Records::kBigEndian
                                      ? PlyHeader::Format::kBigEndian
                                      : PlyHeader::Format::kLittleEndian;
  const std::size_t stride = frame.record_bytes();
  for (; bytes.size() >= stride; bytes.remove_prefix(stride)) {
    for (std::size_t i = 0; i < writer.words_used(); ++i) {
      if (writer.uses()[i] == RowWriter::kUnused) continue;
      writer.numbers[i] =
          PlyBinary(&bytes[frame.places[i].first], order).take(frame.places[i].type);
    }
    writer.write(bytes.data());
  }
}

void parse_records(std::string_view bytes, const Frame& frame, RowWriter& writer) {
  switch (frame.layout) {
    case Records::kWords:
      return parse_words<false>(bytes, frame, writer);
    case Records::kBareColumns:
      return frame.delimiter != 0 ? parse_delimited_lines(bytes, frame, writer)
                                  : parse_words<true>(bytes, frame, writer);
    case Records::kFixed:
    case Records::kPdb:
      try {
        return parse_fixed_lines(bytes, frame, writer);
      } catch (const LineError& error) {
        throw LineError({error.place, 0},
                        fmt::format("{} (this format's columns have fixed places)", error.what()));
      }
    case Records::kCif:
    case Records::kCifWrapped:
      return parse_cif_rows(bytes, frame, writer);
    default:
      return parse_binary_records(bytes, frame, writer);
  }
}

}  // namespace

std::uint64_t read_rows(const std::filesystem::path& path, const Frame& frame, int threads,
                        Columns& columns, const RowSink& sink) {
  const bool is_text = !frame.is_binary();
  const auto cut = [&](std::string_view bytes) -> ModelStream::Cut {
    if (!is_text) return {bytes.size() - bytes.size() % frame.record_bytes()};
    return {frame.layout == Records::kCifWrapped ? 0 : size_of_whole_lines(bytes)};
  };
  std::uint64_t records = 0;
  std::uint64_t rows_read = 0;
  ModelStream stream(path, frame.body);
  stream.parse_pieces(
      threads, is_text, cut,
      [&, writer = RowWriter(frame, columns), own = columns](ModelStream::Piece& piece) mutable {
        if (frame.has_bare_returns) std::ranges::replace(piece.writable_bytes(), '\r', '\n');
        parse_records(piece.bytes(), frame, writer);
        RowValues rows = writer.take_rows(own);
        piece.in_turn([&] {
          for (std::size_t i = 0; i < columns.size(); ++i) columns[i].add(own[i]);
          records += writer.take_record_count();
          rows_read += rows.size() / columns.size();
          sink(std::move(rows));
        });
      });
  if (frame.layout == Records::kBareColumns ? records > frame.records : records != frame.records)
    throw InputError("it has changed while it was read");
  return records - rows_read;
}

}  // namespace mpitrace
