// Parses the statements of an .mtl file.

#include <fmt/format.h>

#include "common/formats/assets/model_materials.h"
#include "common/formats/assets/model_stream.h"
#include "common/formats/assets/mtl_entry.h"
#include "common/formats/assets/wavefront_lines.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

struct MtlImageStatement {
  std::string_view keyword;
  MapRole role;
};

constexpr std::array<MtlImageStatement, 13> kMtlImageStatements = {{
    {"map_Kd", kColourMap},
    {"map_d", kAlphaMap},
    {"map_ao", kOcclusionMap},
    {"map_Pr", kRoughnessMap},
    {"map_Pm", kMetallicMap},
    {"map_Ks", kSpecularMap},
    {"map_Ns", kShininessMap},
    {"map_Ke", kEmissionMap},
    {"norm", kNormalMap},
    {"map_Kn", kNormalMap},
    {"map_norm", kNormalMap},
    {"map_bump", kBumpMap},
    {"bump", kBumpMap},
}};

float finite_mtl_value(double value) {
  return std::copysign(clamped_value(std::abs(value)), static_cast<float>(value > 0 ? 1 : -1));
}

void apply_word_option(const std::string& option, const std::string& word, MtlImage& image,
                       MtlEntry& entry) {
  ImageMap& map = image.map;
  if (option == "-clamp" && word == "on") map.lookup.wraps.fill(ImageLookup::Wrap::kClamp);
  if (option == "-type") entry.left_out.insert("the option -type");
  if (option != "-imfchan") return;
  // These are in the order of ImageMap::Channel: m is the matte, and l the luminance.
  const std::size_t channel = word.size() == 1 ? std::string_view("rgbml").find(word) : word.npos;
  image.names_channel = channel != word.npos;
  if (image.names_channel) {
    map.channel = static_cast<ImageMap::Channel>(channel);
  } else {
    entry.left_out.insert("-imfchan " + in_quotes(word));
  }
}

void apply_number_option(const std::string& option, const std::vector<double>& numbers,
                         ImageMap& map, MtlEntry& entry) {
  const auto at = [&](std::size_t i, float otherwise) {
    return i < numbers.size() ? finite_mtl_value(numbers[i]) : otherwise;
  };
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (option == "-o") map.lookup.transform[axis][2] = at(axis, 0);
    if (option == "-s") map.lookup.transform[axis][axis] = at(axis, 1);
  }
  if (option == "-mm") {
    map.base = at(0, 0);
    map.gain *= at(1, 1);
  }
  if (option == "-t" && (at(0, 0) != 0 || at(1, 0) != 0)) entry.left_out.insert("the option -t");
}

// Consumes the options before an image's name. Those that only tune another renderer's filtering
// have no effect.
void read_options(WavefrontLines& lines, MapRole role, MtlImage& image, MtlEntry& entry) {
  constexpr std::array kWithAWord = {"-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type"};
  constexpr std::array kWithNumbers = {"-bm", "-boost", "-mm", "-o", "-s", "-t", "-texres"};
  while (true) {
    const std::string option = lower_case(lines.peek());
    const bool takes_word = std::ranges::count(kWithAWord, option) > 0;
    if (!takes_word && std::ranges::count(kWithNumbers, option) == 0) return;
    lines.word();
    if (takes_word) {
      apply_word_option(option, lower_case(lines.word()), image, entry);
      continue;
    }
    const std::vector<double>& numbers = lines.numbers();
    if (numbers.empty()) lines.refuse(option + " takes a number");
    apply_number_option(option, numbers, image.map, entry);
    if (option == "-bm" && role >= kNormalMap) image.map.gain *= finite_mtl_value(numbers[0]);
    image.map.gain = finite_mtl_value(image.map.gain);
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

// Reads an image's options and name. Options that follow the name count too.
MtlImage read_image_statement(WavefrontLines& lines, MapRole role, MtlEntry& entry) {
  MtlImage image;
  read_options(lines, role, image, entry);
  const std::string_view rest = lines.name();
  image.name = image_name_in(rest);
  try {
    WavefrontLines after(rest.substr(image.name.size()));
    read_options(after, role, image, entry);
  } catch (const LineError&) {
    entry.left_out.insert("a malformed option after " + in_quotes(image.name));
  }
  return image;
}

const std::vector<double>& numbers_after_halo(WavefrontLines& lines, MtlEntry& entry) {
  if (lines.peek() == "-halo") entry.left_out.emplace(lines.word());
  return lines.numbers();
}

// Returns false if the keyword is not that of a colour or a number that we use.
bool read_mtl_value(const std::string& keyword, WavefrontLines& lines, MtlEntry& entry) {
  const auto colour = [&](std::string_view name) {
    const std::vector<double>& numbers = numbers_after_halo(lines, entry);
    if (numbers.empty() || numbers.size() == 2)
      lines.refuse(fmt::format("{} takes one number or three", name));
    const std::size_t step = numbers.size() == 1 ? 0 : 1;
    return clamped_colour({numbers[0], numbers[step], numbers[2 * step]});
  };
  const auto number = [&](std::string_view name) {
    const std::vector<double>& numbers = numbers_after_halo(lines, entry);
    if (numbers.empty()) lines.refuse(fmt::format("{} takes a number", name));
    return finite_mtl_value(numbers[0]);
  };
  const auto share = [&](std::string_view name) { return std::clamp(number(name), 0.0F, 1.0F); };
  const auto read = [&](std::string_view name, auto& field, const auto& value_of) {
    return equal_ignoring_case(keyword, name) && (field = value_of(name), true);
  };
  return read("Kd", entry.diffuse, colour) || read("Ks", entry.specular, colour) ||
         read("Ke", entry.emission, colour) || read("Tf", entry.filter, colour) ||
         read("Ns", entry.shininess, number) || read("Ni", entry.ior, number) ||
         read("d", entry.opacity, share) ||
         read("Tr", entry.opacity, [&](std::string_view name) { return 1 - share(name); }) ||
         read("Pr", entry.roughness, share) || read("Pm", entry.metallic, share) ||
         read("illum", entry.illumination,
              [&](std::string_view name) { return static_cast<int>(number(name)); });
}

void read_mtl_statement(std::string_view written, WavefrontLines& lines, MtlEntry& entry) {
  const std::string keyword = lower_case(written);
  if (const auto* const statement = find_keyword(kMtlImageStatements, keyword)) {
    MtlImage image = read_image_statement(lines, statement->role, entry);
    if (!image.name.empty()) entry.images[statement->role] = std::move(image);
  } else if (keyword == "map_ka") {
    entry.ambient_image = read_image_statement(lines, kColourMap, entry).name;
  } else if (!read_mtl_value(keyword, lines, entry)) {
    // The ambient colour is the diffuse one, as in glTF: exporters write Ka at random. The others
    // here have no effect by themselves, and nor has a strength of 0.
    constexpr std::array kIdle = {"ka", "sharpness", "map_aat", "pcr", "anisor"};
    if (std::ranges::count(kIdle, keyword) > 0 || lines.peek().empty()) return;
    const std::vector<double>& numbers = lines.numbers();
    if (numbers.empty() || std::ranges::count(numbers, 0) < std::ssize(numbers))
      entry.left_out.insert(in_quotes(written));
  }
}

}  // namespace

void read_mtl(std::string_view text, MtlEntries& entries) try {
  // A fault in any other statement is only named, since release 0.1.0 did not read those.
  constexpr std::array kMustParse = {"kd", "ks",     "ke",     "ns",       "d",
                                     "tr", "map_kd", "map_ke", "map_bump", "bump"};
  check_wavefront_start(text);
  WavefrontLines lines(text);
  MtlEntry* entry = nullptr;
  for (std::string_view keyword; !(keyword = lines.next_keyword()).empty();) {
    if (equal_ignoring_case(keyword, "newmtl")) {
      entry = &entries[std::string(lines.name())];
    } else if (entry != nullptr) {
      try {
        read_mtl_statement(keyword, lines, *entry);
      } catch (const LineError&) {
        if (std::ranges::count(kMustParse, lower_case(keyword)) > 0) throw;
        entry->left_out.insert("a malformed " + in_quotes(keyword));
      }
    }
  }
} catch (const LineError& error) {
  refuse_at_line(1 + extent_of({text.data(), error.place}).line, error.what());
}

}  // namespace mpitrace
