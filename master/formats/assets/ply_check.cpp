#include "master/formats/assets/ply_check.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "master/text/numbers.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

// In bytes. Only a list has a count.
struct Property {
  int count_size = 0;
  int value_size = 0;
};

struct Element {
  std::uint64_t count = 0;
  std::vector<Property> properties;
};

struct Header {
  std::string format;
  std::vector<Element> elements;
};

int size_of(const std::string& type) {
  static const std::map<std::string, int> sizes = {
      {"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},  {"short", 2}, {"ushort", 2},
      {"int16", 2}, {"uint16", 2},  {"int", 4},    {"uint", 4},   {"int32", 4}, {"uint32", 4},
      {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
  const auto found = sizes.find(type);
  if (found == sizes.end()) throw InputError("its header has the unknown type " + in_quotes(type));
  return found->second;
}

Header read_header(std::istream& file) {
  Header header;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string keyword;
    std::string word;
    words >> keyword >> word;
    if (keyword == "end_header") return header;
    if (keyword == "format") header.format = word;
    if (keyword == "element" && !(words >> header.elements.emplace_back().count)) break;
    if (keyword != "property" || header.elements.empty()) continue;
    Property& property = header.elements.back().properties.emplace_back();
    if (word == "list" && words >> word) {
      property.count_size = size_of(word);
      words >> word;
    }
    property.value_size = size_of(word);
  }
  throw InputError("it has no whole PLY header");
}

class Body {
 public:
  Body(std::istream& file, const std::string& format)
      : file_(file), is_text_(format == "ascii"), is_big_endian_(format == "binary_big_endian") {}

  void pass(const Property& property) {
    const std::uint64_t values = property.count_size > 0 ? take(property.count_size) : 1;
    for (std::uint64_t i = 0; i < values; ++i) take(property.value_size);
  }

 private:
  // The value, if it is a count.
  std::uint64_t take(int size) {
    constexpr const char* kCut = "it holds less than its header says";
    if (is_text_) {
      if (!(file_ >> word_)) throw InputError(kCut);
      return static_cast<std::uint64_t>(std::clamp(to_number(word_).value_or(0), 0.0, 1e15));
    }
    std::uint64_t value = 0;
    for (int i = 0; i < size; ++i) {
      const int byte = file_.rdbuf()->sbumpc();
      if (byte == EOF) throw InputError(kCut);
      value |= static_cast<std::uint64_t>(byte) << 8 * (is_big_endian_ ? size - 1 - i : i);
    }
    return value;
  }

  std::istream& file_;
  bool is_text_;
  bool is_big_endian_;
  std::string word_;
};

}  // namespace

void check_ply_is_whole(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const Header header = read_header(file);
  Body body(file, header.format);
  for (const auto& [count, properties] : header.elements) {
    if (count > 0 && properties.empty())
      throw InputError("its header has an element without properties");
    for (std::uint64_t i = 0; i < count; ++i) {
      for (const Property& property : properties) body.pass(property);
    }
  }
}

}  // namespace mpitrace
