// The atom_site loop of mmCIF files. It is read as a table, and not as a document, so that memory
// does not grow with its text, and each model can be read alone.

#include "common/formats/limits.h"
#include "common/formats/particles/scanners.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {
namespace {

constexpr std::string_view kModelField = "model";

bool ends_cif_loop(std::string_view token) {
  return token.empty() || token[0] == '_' || equal_ignoring_case(token, "loop_") ||
         equal_ignoring_case(token.substr(0, 5), "data_");
}

void set_cif_layout(const std::vector<std::string>& tags, FileCursor& cursor, Frame& frame) {
  const auto word_of = [&](std::string_view tag, std::string_view otherwise = {}) {
    auto found = std::ranges::find(tags, tag);
    if (found == tags.end()) found = std::ranges::find(tags, otherwise);
    return found == tags.end() ? kNoWord : static_cast<int>(found - tags.begin());
  };
  frame.layout = Records::kCif;
  frame.words = tags.size();
  frame.position_words = {word_of("cartn_x"), word_of("cartn_y"), word_of("cartn_z")};
  if (std::ranges::count(frame.position_words, kNoWord) > 0)
    cursor.refuse("its atoms have no Cartn_x, Cartn_y and Cartn_z");
  const int name = word_of("auth_atom_id", "label_atom_id");
  const int residue = word_of("auth_comp_id", "label_comp_id");
  frame.atom_words = {word_of("type_symbol"), name, residue};
  frame.fields = {{"element", ColumnKind::kLabel, std::max(frame.atom_words.element, name),
                   Field::Reading::kElementOfAtom},
                  {"name", ColumnKind::kLabel, name},
                  {"residue", ColumnKind::kLabel, residue},
                  {"record", ColumnKind::kLabel, word_of("group_pdb")},
                  {"chain", ColumnKind::kLabel, word_of("auth_asym_id", "label_asym_id")},
                  {"resid", ColumnKind::kInteger, word_of("auth_seq_id", "label_seq_id"),
                   Field::Reading::kSerial},
                  {"id", ColumnKind::kInteger, word_of("id"), Field::Reading::kSerial},
                  {"altloc", ColumnKind::kLabel, word_of("label_alt_id")},
                  {"occupancy", ColumnKind::kReal, word_of("occupancy")},
                  {"bfactor", ColumnKind::kReal, word_of("b_iso_or_equiv")},
                  {"beta", ColumnKind::kReal, word_of("b_iso_or_equiv")},
                  {"entity", ColumnKind::kLabel, word_of("label_entity_id")},
                  {std::string(kModelField), ColumnKind::kLabel, word_of("pdbx_pdb_model_num")}};
  std::erase_if(frame.fields, [](const Field& field) { return field.word == kNoWord; });
}

// Reads up to the loop's first row.
void scan_cif_header(FileCursor& cursor, Frame& frame) {
  constexpr std::string_view kPrefix = "_atom_site.";
  constexpr std::array<std::string_view, 6> kCellTags = {"_cell.length_a",   "_cell.length_b",
                                                         "_cell.length_c",   "_cell.angle_alpha",
                                                         "_cell.angle_beta", "_cell.angle_gamma"};
  std::array<double, kCellTags.size()> cell{};
  std::vector<std::string> tags;
  for (bool is_in_text = false; const std::optional<std::string_view> line = cursor.peek_line();
       cursor.take_line()) {
    is_in_text = is_in_text != line->starts_with(';');
    std::string_view rest = *line;
    std::string tag = lower_case(take_cif_token(rest));
    if (tag == "loop_") tag = lower_case(take_cif_token(rest));
    if (is_in_text || tag.empty()) continue;
    if (!tags.empty() && !tag.starts_with(kPrefix)) break;
    if (tag.starts_with("_atom_site_"))
      cursor.refuse("this is a small molecule's CIF, not mmCIF; convert it to XYZ or PDB");
    if (const auto* const known = std::ranges::find(kCellTags, tag); known != kCellTags.end())
      cell[known - kCellTags.begin()] = number_in_word(take_cif_token(rest)).value_or(0);
    for (; tag.starts_with(kPrefix); tag = lower_case(take_cif_token(rest)))
      tags.push_back(tag.substr(kPrefix.size()));
    if (!tags.empty() && !tag.empty()) cursor.refuse("its atom_site items are not in a loop");
    check_column_count(tags.size(), cursor.line());
  }
  if (tags.empty()) throw InputError("it has no atom_site loop, which holds an mmCIF file's atoms");
  set_cif_layout(tags, cursor, frame);
  frame.cell = cell_of({cell[0], cell[1], cell[2]}, {cell[3], cell[4], cell[5]});
}

// A value too many or too few shifts all later rows, and would seem to start another model.
bool is_aligned_row(std::string_view row, const Frame& frame, int model_word) {
  for (int word = 0; word < static_cast<int>(frame.words); ++word) {
    const std::string_view token = take_cif_token(row);
    const bool needs_number =
        word == model_word || std::ranges::count(frame.position_words, word) > 0;
    if (needs_number && !number_in_word(token)) return false;
  }
  return true;
}

}  // namespace

std::string_view take_cif_token(std::string_view& text) {
  const auto is_blank = [&](std::size_t at) {
    return at == text.size() || static_cast<unsigned char>(text[at]) <= ' ';
  };
  while (!text.empty() && (is_blank(0) || text[0] == '#'))
    text.remove_prefix(text[0] == '#' ? std::min(text.size(), text.find('\n')) : 1);
  if (text.empty()) return text;
  const char quote = text[0] == '\'' || text[0] == '"' ? text[0] : '\0';
  std::size_t end = 1;
  while (!is_blank(end) || (quote != '\0' && end < text.size() && text[end] != '\n' &&
                            (end == 1 || text[end - 1] != quote)))
    ++end;
  return std::exchange(text, text.substr(end)).substr(0, end);
}

bool scan_cif(FileCursor& cursor, Frame& frame) {
  constexpr std::size_t kLongestRow = 16384;
  if (frame.number == 1) scan_cif_header(cursor, frame);
  const std::uint64_t earlier_records = std::exchange(frame.records, 0);
  const int model_word = frame.fields.empty() || frame.fields.back().name != kModelField
                             ? kNoWord
                             : frame.fields.back().word;
  cursor.begin_body(frame);
  std::string model;
  for (bool is_same_model = true; is_same_model;) {
    const std::string_view ahead = cursor.peek(kLongestRow);
    std::string_view rest = ahead;
    std::string_view token = take_cif_token(rest);
    if (ends_cif_loop(token)) break;
    const char* const start = token.data();
    for (int word = 0; word < static_cast<int>(frame.words); ++word) {
      if (word > 0) token = take_cif_token(rest);
      if (token.empty() && ahead.size() < kLongestRow)
        throw CutShort(fmt::format("it ends after line {}, within an atom", cursor.line()));
      if (ends_cif_loop(token)) {
        cursor.skip(start - ahead.data());
        cursor.refuse("the last atom has too few values, so one is missing here or earlier");
      }
      if (word == model_word && frame.records == 0) model = token;
      if (word == model_word) is_same_model = token == model;
    }
    if (!is_same_model && !is_aligned_row(ahead, frame, model_word)) {
      cursor.skip(start - ahead.data());
      cursor.refuse(fmt::format(
          "an atom here or just before has more or fewer values than the loop's {}", frame.words));
    }
    if (!is_same_model) break;
    const std::string_view after = trimmed(rest.substr(0, rest.find('\n')));
    if (std::find(start, rest.data(), '\n') != rest.data() || !(after.empty() || after[0] == '#'))
      frame.layout = Records::kCifWrapped;
    cursor.skip(rest.data() - ahead.data());
    ++frame.records;
  }
  cursor.end_body(frame);
  if (frame.records > 0 && cursor.is_at_end() &&
      (frame.records < earlier_records || cursor.was_cut_short()))
    throw CutShort(fmt::format("it ends at line {}, within a model", cursor.line()));
  cursor.check_count(frame.records);
  return frame.records > 0;
}

}  // namespace mpitrace
