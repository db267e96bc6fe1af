// Parses text and binary PLY files into tables, which ply_model.cpp interprets (docs/meshes.md).

#include "common/formats/assets/ply_file.h"

#include <bit>
#include <limits>

#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

constexpr const char* kCutOff = "it holds less than its header says";

struct NamedType {
  std::string_view name;
  std::string_view other_name;
  PlyType type;
};

constexpr std::array<NamedType, 8> kTypes = {{{"char", "int8", {PlyType::kSigned, 1}},
                                              {"uchar", "uint8", {PlyType::kUnsigned, 1}},
                                              {"short", "int16", {PlyType::kSigned, 2}},
                                              {"ushort", "uint16", {PlyType::kUnsigned, 2}},
                                              {"int", "int32", {PlyType::kSigned, 4}},
                                              {"uint", "uint32", {PlyType::kUnsigned, 4}},
                                              {"float", "float32", {PlyType::kReal, 4}},
                                              {"double", "float64", {PlyType::kReal, 8}}}};

double value_of(std::uint64_t bits, PlyType type) {
  if (type.kind == PlyType::kReal) {
    return type.size == 8 ? std::bit_cast<double>(bits)
                          : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  const auto integer = static_cast<double>(bits);
  const auto range = static_cast<double>(std::uint64_t{1} << 8 * type.size);
  return type.kind == PlyType::kSigned && integer >= range / 2 ? integer - range : integer;
}

class PlyParser {
 public:
  explicit PlyParser(std::string_view bytes)
      : bytes_(bytes), tokens_(bytes, {.slash_comments = false}) {}

  PlyFile parse() && {
    read_header();
    for (PlyElement& element : file_.elements) {
      for (std::size_t i = 0; i < element.count && !element.columns.empty(); ++i)
        read_record(element);
    }
    if (is_text_ && to_number(tokens_.next())) refuse("the header announces fewer lines");
    return std::move(file_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    if (!is_text_) throw InputError(std::string(cause));
    refuse_line(bytes_, tokens_.here(), cause);
  }

  std::string next_word() { return lower_case(tokens_.next_on_line()); }

  void read_header() {
    if (!equal_ignoring_case(tokens_.next(), "ply")) throw InputError("it is no PLY file");
    const bool has_crlf =
        std::string_view(tokens_.line_end(tokens_.here().data()), bytes_.end()).starts_with("\r\n");
    std::string format;
    for (std::string keyword; (keyword = lower_case(tokens_.next())) != "end_header";
         tokens_.skip_line()) {
      if (keyword.empty()) throw InputError("it has no whole PLY header");
      if (keyword == "format") format = next_word();
      if (keyword == "element") read_element();
      if (keyword == "property") read_property();
      if (keyword == "comment" && next_word() == "texturefile" && file_.image.empty())
        file_.image = tokens_.rest_of_line();
    }
    is_big_endian_ = format == "binary_big_endian";
    if (format != "ascii" && format != "binary_little_endian" && !is_big_endian_)
      throw InputError("its header has the unknown format " + in_quotes(format));
    is_text_ = format == "ascii";
    // Exactly one line end is skipped, since binary data may start with the same bytes.
    body_ = {tokens_.line_end(tokens_.here().data()), bytes_.end()};
    body_.remove_prefix(
        std::min<std::size_t>(has_crlf && body_.starts_with('\r') ? 2 : 1, body_.size()));
  }

  void read_element() {
    const std::string name = next_word();
    file_.elements.push_back({name, count_of(to_number(next_word()).value_or(-1)), {}});
  }

  void read_property() {
    if (file_.elements.empty()) refuse("a property stands before any element");
    PlyColumn& column = file_.elements.back().columns.emplace_back();
    std::string word = next_word();
    if (word == "list") {
      column.count_type = type_named(next_word());
      word = next_word();
    }
    column.type = type_named(word);
    column.name = next_word();
  }

  PlyType type_named(std::string_view word) const {
    for (const auto& [name, other_name, type] : kTypes) {
      if (word == name || word == other_name) return type;
    }
    refuse(in_quotes(word) + " is no type of PLY's");
  }

  std::size_t count_of(double value) const {
    if (!(value >= 0) || value != std::floor(value)) refuse("a count is no whole number");
    if (value > static_cast<double>(bytes_.size())) throw InputError(kCutOff);
    return static_cast<std::size_t>(value);
  }

  void read_record(PlyElement& element) {
    // This moves to the start of the record's line.
    if (is_text_) tokens_.return_to(tokens_.next());
    for (PlyColumn& column : element.columns) {
      const std::size_t count = column.is_list() ? count_of(take(column.count_type)) : 1;
      for (std::size_t i = 0; i < count; ++i) column.values.push_back(take(column.type));
      if (column.is_list()) column.ends.push_back(column.values.size());
    }
    if (is_text_ && !tokens_.next_on_line().empty())
      refuse(fmt::format("more numbers than the header gives {}", in_quotes(element.name)));
  }

  double take(PlyType type) {
    if (is_text_) return take_word();
    if (body_.size() < type.size) throw InputError(kCutOff);
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < type.size; ++i)
      bits = bits << 8 | static_cast<unsigned char>(body_[is_big_endian_ ? i : type.size - 1 - i]);
    body_.remove_prefix(type.size);
    return value_of(bits, type);
  }

  double take_word() {
    const SourceSpan word = tokens_.next_on_line();
    if (const std::optional<double> number = to_number_in_any_locale(word)) return *number;
    if (word.empty()) refuse(kCutOff);
    // 3D scanners write nan or inf for points that they missed.
    const std::string lower = lower_case(word);
    if (lower.find("nan") == std::string::npos && !lower.ends_with("inf"))
      refuse(in_quotes(word) + " is no number");
    return std::numeric_limits<double>::quiet_NaN();
  }

  std::string_view bytes_;
  Tokenizer tokens_;
  // This starts as true, because the header is always text.
  bool is_text_ = true;
  bool is_big_endian_ = false;
  // This is the unread part of a binary file's body.
  std::string_view body_;
  PlyFile file_;
};

}  // namespace

PlyFile parse_ply(std::string_view bytes) { return PlyParser(bytes).parse(); }

}  // namespace mpitrace
