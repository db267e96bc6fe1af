#include "common/formats/assets/sanitized_mtl.h"

#include <fmt/format.h>

#include "common/formats/assets/texture_loader.h"
#include "common/formats/assets/wavefront_lines.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

enum class Takes : std::uint8_t { kColour, kNumber, kImage };

struct Statement {
  std::string_view keyword;
  Takes takes;
};

constexpr std::array<Statement, 10> kStatements = {{{"Kd", Takes::kColour},
                                                    {"Ks", Takes::kColour},
                                                    {"Ke", Takes::kColour},
                                                    {"Ns", Takes::kNumber},
                                                    {"d", Takes::kNumber},
                                                    {"Tr", Takes::kNumber},
                                                    {"map_Kd", Takes::kImage},
                                                    {"map_Ke", Takes::kImage},
                                                    {"map_bump", Takes::kImage},
                                                    {"bump", Takes::kImage}}};

// Consumes the options before an image's name, and returns the transform that -s and -o give.
Affine read_options(WavefrontLines& lines) {
  constexpr std::array kWithAWord = {"-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type"};
  constexpr std::array kWithNumbers = {"-bm", "-boost", "-mm", "-o", "-s", "-t", "-texres"};
  Affine map;
  while (true) {
    const std::string option = lower_case(lines.peek());
    const bool takes_word = std::ranges::count(kWithAWord, option) > 0;
    if (!takes_word && std::ranges::count(kWithNumbers, option) == 0) return map;
    lines.word();
    if (takes_word) {
      lines.word();
      continue;
    }
    const std::vector<double>& numbers = lines.numbers();
    if (numbers.empty()) lines.refuse(option + " takes a number");
    if (option == "-o") map.origin = {numbers[0], numbers.size() > 1 ? numbers[1] : 0, 0};
    if (option == "-s") {
      map.x.x = numbers[0];
      map.y.y = numbers.size() > 1 ? numbers[1] : 1;
    }
  }
}

// Returns the image's name without the options or comment that may follow it. The name itself may
// contain blanks, '-' and '#'.
std::string_view image_name_in(std::string_view rest) {
  constexpr std::size_t kTail = sizeof ".jpeg";
  for (std::size_t end = 0; (end = rest.find_first_of(" \t", end + 1)) != std::string_view::npos;) {
    const std::string_view name = rest.substr(0, end);
    if (!named_by_extension<ImageKind>(name.substr(end - std::min(end, kTail)))) continue;
    const std::string_view after = trim_front(rest.substr(end));
    if (after.starts_with('-') || after.starts_with('#')) return name;
  }
  return rest;
}

std::string read_numbers(const Statement& statement, WavefrontLines& lines) {
  if (lines.peek() == "-halo") lines.word();
  const std::vector<double>& numbers = lines.numbers();
  const bool is_colour = statement.takes == Takes::kColour;
  if (numbers.empty() || (is_colour && numbers.size() == 2))
    lines.refuse(fmt::format("{} takes {}", statement.keyword,
                             is_colour ? "one number or three" : "a number"));
  if (!is_colour) return fmt::to_string(numbers[0]);
  if (numbers.size() == 1) return fmt::format("{0} {0} {0}", numbers[0]);
  return fmt::format("{} {} {}", numbers[0], numbers[1], numbers[2]);
}

}  // namespace

void SanitizedMtl::add(std::string_view library) {
  WavefrontLines lines(library);
  Affine* uv_transform = nullptr;
  for (std::string keyword; !(keyword = lines.next_keyword()).empty();) {
    if (keyword == "newmtl") {
      const std::string name = marked_name(lines.name());
      uv_transform = &uv_transforms[name];
      text += fmt::format("newmtl {}\n", name);
    }
    const Statement* statement = find_keyword(kStatements, keyword);
    if (statement == nullptr || uv_transform == nullptr) continue;
    if (statement->takes != Takes::kImage) {
      text += fmt::format("{} {}\n", statement->keyword, read_numbers(*statement, lines));
      continue;
    }
    const Affine map = read_options(lines);
    if (keyword == "map_kd") *uv_transform = map;
    // Assimp would take a name with a leading dash for an option.
    if (const std::string_view name = image_name_in(lines.name()); !name.empty())
      text += fmt::format("{} {}{}\n", statement->keyword, name[0] == '-' ? "./" : "", name);
  }
}

}  // namespace mpitrace
