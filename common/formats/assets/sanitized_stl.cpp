#include "common/formats/assets/sanitized_stl.h"

#include <cstring>

#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {
namespace {

constexpr std::size_t kTitleSize = 80;
constexpr std::size_t kHeaderSize = kTitleSize + sizeof(std::uint32_t);
constexpr std::size_t kFaceSize = 50;

bool is_text(std::string_view head) {
  // A binary file may also start with "solid", but has a zero byte in its face count or soon after.
  return head.find('\0') == std::string::npos &&
         equal_ignoring_case(Tokenizer(head, {}).next().substr(0, 5), "solid");
}

// Converts text STL to binary, since Assimp silently skips any text that it does not expect, faces
// included.
class StlText {
 public:
  explicit StlText(std::string_view text) : text_(text), tokens_(text, {.hash_comments = false}) {}

  std::string as_binary() {
    std::string bytes(kHeaderSize, '\0');
    bool has_endsolid = true;
    // Names and comments, which may contain any words, can appear between faces.
    for (SourceSpan word = next_word(); !word.empty(); word = next_word()) {
      if (word == "facet" && (tokens_.peek() == "normal" || tokens_.peek() == "outer")) {
        const Face face = take_face();
        bytes.append(reinterpret_cast<const char*>(&face), sizeof face)
            .append(kFaceSize - sizeof face, '\0');
        has_endsolid = false;
      } else if (word == "endloop") {
        refuse_line(text_, word, "this face has no 'facet'");
      } else if (word.find("solid") != SourceSpan::npos) {
        has_endsolid = true;
      }
    }
    if (!has_endsolid) refuse_as_cut_off();
    return bytes;
  }

 private:
  struct Face {
    std::array<float, 3> normal{};
    std::array<std::array<float, 3>, 3> corners{};
  };

  [[noreturn]] static void refuse_as_cut_off() {
    throw InputError("it is cut off: no 'endsolid' follows its last face");
  }

  // A # inside a word starts no comment, since Windows prints NaN as 1.#IND.
  SourceSpan next_word() {
    SourceSpan word = tokens_.next();
    for (; word.starts_with('#'); word = tokens_.next()) tokens_.skip_line();
    return word;
  }

  // Returns the next word of a face. If the text ends with that word, the file is truncated.
  SourceSpan take_word() {
    const SourceSpan word = next_word();
    if (word.empty() || word.end() == text_.end()) refuse_as_cut_off();
    return word;
  }

  void expect(std::string_view keyword) {
    const SourceSpan word = take_word();
    if (word != keyword) refuse_line(text_, word, fmt::format("'{}' should come here", keyword));
  }

  Face take_face() {
    Face face;
    if (tokens_.peek() == "normal") {
      tokens_.next();
      for (float& value : face.normal)
        value = static_cast<float>(to_number_in_any_locale(take_word()).value_or(0));
    }
    expect("outer");
    expect("loop");
    for (auto& corner : face.corners) {
      expect("vertex");
      for (float& value : corner) {
        const SourceSpan word = take_word();
        const std::optional<double> number = to_number_in_any_locale(word);
        if (!number) refuse_line(text_, word, "a vertex takes three numbers");
        value = static_cast<float>(*number);
      }
    }
    expect("endloop");
    return face;
  }

  std::string_view text_;
  Tokenizer tokens_;
};

// Inverts the top bit of each face's attribute. Assimp takes a set bit to mean that the face has a
// colour, but in a file with COLOR= in its title a clear bit means that. An attribute of 0 is left
// alone, since exporters write that for no colour under both conventions.
void flip_colour_bits(std::string& bytes) {
  for (std::size_t top = kHeaderSize + kFaceSize - 1; top < bytes.size(); top += kFaceSize) {
    if (bytes[top] != 0 || bytes[top - 1] != 0) bytes[top] = static_cast<char>(bytes[top] ^ 0x80);
  }
}

std::string sanitized_binary(std::string bytes) {
  if (bytes.size() < kHeaderSize) throw InputError("it is no STL file, or is cut off");
  const auto present = static_cast<std::uint32_t>((bytes.size() - kHeaderSize) / kFaceSize);
  std::uint32_t announced = 0;
  std::memcpy(&announced, &bytes[kTitleSize], sizeof announced);
  // A file that was written to a pipe has a face count of 0.
  if (announced != present && announced != 0)
    throw InputError(
        fmt::format("as binary STL it announces {} faces, but holds {}", announced, present));
  std::memcpy(&bytes[kTitleSize], &present, sizeof present);
  bytes.resize(kHeaderSize + present * kFaceSize);
  if (bytes.substr(0, kTitleSize).find("COLOR=") != std::string::npos) flip_colour_bits(bytes);
  return bytes;
}

}  // namespace

std::string sanitized_stl(std::string bytes) {
  if (is_text(std::string_view(bytes).substr(0, 512)))
    bytes = StlText(lower_case(bytes)).as_binary();
  return sanitized_binary(std::move(bytes));
}

}  // namespace mpitrace
