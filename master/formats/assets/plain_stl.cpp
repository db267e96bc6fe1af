#include "master/formats/assets/plain_stl.h"

#include <cstring>

#include "master/formats/tokenizer.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

constexpr std::size_t kTitleSize = 80;
constexpr std::size_t kHeaderSize = kTitleSize + sizeof(std::uint32_t);
constexpr std::size_t kFaceSize = 50;

bool is_text(std::string_view head) {
  // A binary one may start with the same word, but has a zero in its count of faces or soon after.
  return head.find('\0') == std::string::npos &&
         equal_ignoring_case(Tokenizer(head, {}).next().substr(0, 5), "solid");
}

// Assimp knows lower case alone, and takes a file that is cut off for a whole one.
std::string plain_text(std::string text) {
  text.erase(0, text.find("solid"));
  const std::size_t last_face = text.rfind("facet normal");
  if (last_face != std::string::npos && text.find("solid", last_face) == std::string::npos)
    throw InputError("it is cut off: no 'endsolid' follows its last face");
  return text;
}

// A face's top bit says that it has a colour. After COLOR= in the title it says the opposite,
// which Assimp does not know; and exporters leave 0 for none all the same.
void flip_colour_marks(std::string& bytes) {
  for (std::size_t top = kHeaderSize + kFaceSize - 1; top < bytes.size(); top += kFaceSize) {
    if (bytes[top] != 0 || bytes[top - 1] != 0) bytes[top] = static_cast<char>(bytes[top] ^ 0x80);
  }
}

std::string plain_binary(std::string bytes) {
  if (bytes.size() < kHeaderSize) throw InputError("it is no STL file, or is cut off");
  const auto present = static_cast<std::uint32_t>((bytes.size() - kHeaderSize) / kFaceSize);
  std::uint32_t announced = 0;
  std::memcpy(&announced, &bytes[kTitleSize], sizeof announced);
  // One that was written to a pipe announces none.
  if (announced != present && announced != 0)
    throw InputError(
        fmt::format("as binary STL it announces {} faces, but holds {}", announced, present));
  std::memcpy(&bytes[kTitleSize], &present, sizeof present);
  bytes.resize(kHeaderSize + present * kFaceSize);
  if (bytes.substr(0, kTitleSize).find("COLOR=") != std::string::npos) flip_colour_marks(bytes);
  return bytes;
}

}  // namespace

std::string plain_stl(std::string bytes) {
  if (is_text(std::string_view(bytes).substr(0, 512))) return plain_text(lower_case(bytes));
  return plain_binary(std::move(bytes));
}

}  // namespace mpitrace
