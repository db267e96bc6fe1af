#include "common/formats/assets/ply_header.h"

#include "common/formats/assets/line_error.h"
#include "common/formats/text/text_check.h"
#include "common/formats/text/text_position.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {
namespace {

// Files that could hold more do not exist.
constexpr std::uint64_t kMaxPlyCount = std::uint64_t{1} << 53U;

// PlyType, PlyProperty::Role and PlyElement::Role index these tables.
using PlyNames = std::array<std::string_view, 4>;
constexpr std::array<PlyNames, 8> kPlyTypeNames = {{{"char", "int8"},
                                                    {"uchar", "uint8"},
                                                    {"short", "int16"},
                                                    {"ushort", "uint16"},
                                                    {"int", "int32"},
                                                    {"uint", "uint32"},
                                                    {"float", "float32"},
                                                    {"double", "float64"}}};
constexpr std::array<PlyNames, 15> kPlyPropertyNames = {{{"x"},
                                                         {"y"},
                                                         {"z"},
                                                         {"nx", "normal_x"},
                                                         {"ny", "normal_y"},
                                                         {"nz", "normal_z"},
                                                         {"u", "s", "tx", "texture_u"},
                                                         {"v", "t", "ty", "texture_v"},
                                                         {"red", "r", "diffuse_red"},
                                                         {"green", "g", "diffuse_green"},
                                                         {"blue", "b", "diffuse_blue"},
                                                         {"alpha", "diffuse_alpha"},
                                                         {},
                                                         {"vertex_indices", "vertex_index"},
                                                         {"texcoord"}}};
constexpr std::array<std::string_view, 3> kPlyElementNames = {"vertex", "face", "tristrips"};

bool is_among(const PlyNames& names, std::string_view name) {
  return !name.empty() && std::ranges::count(names, name) > 0;
}

void assign_roles(PlyHeader& header) {
  for (std::size_t role = 0; role < kPlyElementNames.size(); ++role) {
    const auto found =
        std::ranges::find(header.elements, kPlyElementNames[role], &PlyElement::name);
    if (found != header.elements.end()) found->role = static_cast<PlyElement::Role>(role);
  }
  std::uint64_t records = 0;
  for (PlyElement& element : header.elements) {
    element.first_record = records;
    element.end_record = records += element.properties.empty() ? 0 : element.count;
    if (records > kMaxPlyCount) throw InputError(kPlyCutOff);
    for (std::size_t role = 0; role < kPlyPropertyNames.size(); ++role) {
      const auto found = std::ranges::find_if(element.properties, [&](const PlyProperty& each) {
        return each.count_type.has_value() == (role > PlyProperty::kUnused) &&
               is_among(kPlyPropertyNames[role], each.name);
      });
      if (found != element.properties.end()) found->role = static_cast<PlyProperty::Role>(role);
    }
  }
}

class PlyHeaderParser {
 public:
  explicit PlyHeaderParser(std::string_view head)
      : head_(head), tokens_(head, {.slash_comments = false}) {}

  // Returns the header's size, or 0 if the text ends before it does.
  std::size_t parse(PlyHeader& header) try {
    refuse_utf16(head_);
    const std::string_view magic = tokens_.next();
    if (magic.empty()) return 0;
    if (!equal_ignoring_case(magic, "ply")) throw InputError("it is no PLY file");
    const bool has_crlf = after_line().starts_with("\r\n");
    std::string format;
    for (std::string keyword; (keyword = lower_case(tokens_.next())) != "end_header";
         tokens_.skip_line()) {
      if (keyword.empty()) return 0;
      if (keyword == "format") format = next_word();
      if (keyword == "element") read_element(header.elements.emplace_back());
      if (keyword == "property") read_property(header);
      if (keyword == "comment" && next_word() == "texturefile") {
        header.has_more_images = !header.image.empty();
        if (header.image.empty()) header.image = tokens_.rest_of_line();
      }
    }
    header.last_line = line_at(tokens_.here().data());
    if (format == "ascii") return tokens_.here().data() - head_.data();
    if (format != "binary_little_endian" && format != "binary_big_endian")
      throw InputError("its header has the unknown format " + in_quotes(format));
    header.format = format == "binary_big_endian" ? PlyHeader::Format::kBigEndian
                                                  : PlyHeader::Format::kLittleEndian;
    // Exactly one line end is skipped, since binary data may start with the same bytes.
    const std::string_view rest = after_line();
    const std::size_t line_end = has_crlf && rest.starts_with('\r') ? 2 : 1;
    return head_.size() - rest.size() + std::min(line_end, rest.size());
  } catch (const LineError& error) {
    refuse_at_line(line_at(error.place), error.what());
  }

 private:
  std::size_t line_at(const char* place) const { return 1 + extent_of({head_.data(), place}).line; }

  std::string next_word() { return lower_case(tokens_.next_on_line()); }

  std::string_view after_line() {
    tokens_.skip_line();
    return {tokens_.here().data(), head_.end()};
  }

  void read_element(PlyElement& element) {
    element.name = next_word();
    const std::string_view count = tokens_.next_on_line();
    element.count = ply_count(to_number(count).value_or(-1), count);
  }

  void read_property(PlyHeader& header) {
    if (header.elements.empty())
      throw LineError(tokens_.here(), "a property stands before any element");
    PlyProperty& property = header.elements.back().properties.emplace_back();
    std::string word = next_word();
    if (word == "list") {
      property.count_type = type_named(next_word());
      word = next_word();
    }
    property.type = type_named(word);
    property.name = next_word();
  }

  PlyType type_named(std::string_view word) const {
    for (std::size_t type = 0; type < kPlyTypeNames.size(); ++type) {
      if (is_among(kPlyTypeNames[type], word)) return static_cast<PlyType>(type);
    }
    throw LineError(tokens_.here(), in_quotes(word) + " is no type of PLY's");
  }

  std::string_view head_;
  Tokenizer tokens_;
};

}  // namespace

bool PlyElement::has(PlyProperty::Role first, PlyProperty::Role last) const {
  return last - first + 1 == std::ranges::count_if(properties, [&](const PlyProperty& each) {
           return each.role >= first && each.role <= last;
         });
}

const PlyElement& PlyHeader::element(PlyElement::Role role) const {
  static const PlyElement none;
  const auto found = std::ranges::find(elements, role, &PlyElement::role);
  return found == elements.end() ? none : *found;
}

const PlyElement& PlyHeader::element_of(std::uint64_t record) const {
  return *std::ranges::upper_bound(elements, record, {}, &PlyElement::end_record);
}

PlyHeader read_ply_header(const std::function<std::string_view(std::size_t)>& peek) {
  for (std::size_t wanted = 4096;; wanted *= 2) {
    const std::string_view head = peek(wanted);
    const bool is_all = head.size() < wanted;
    // A file of zeros has no line end, and would be read to its end.
    if (head.starts_with('\0')) throw InputError("it is no PLY file");
    PlyHeader header;
    if (const std::size_t size =
            PlyHeaderParser(is_all ? head : head.substr(0, size_of_whole_lines(head)))
                .parse(header)) {
      header.bytes = size;
      assign_roles(header);
      return header;
    }
    if (is_all)
      throw InputError(Tokenizer(head, {}).next().empty() ? "it is no PLY file"
                                                          : "it has no whole PLY header");
  }
}

std::uint64_t ply_count(double value, std::string_view place) {
  if (value > kMaxPlyCount) throw InputError(kPlyCutOff);
  if (!(value >= 0) || static_cast<double>(static_cast<std::int64_t>(value)) != value)
    throw LineError(place, "a count is no whole number");
  return static_cast<std::int64_t>(value);
}

}  // namespace mpitrace
