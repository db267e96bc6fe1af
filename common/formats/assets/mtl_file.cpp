#include "common/formats/assets/mtl_file.h"

#include <fmt/format.h>

#include "common/formats/assets/model_materials.h"
#include "common/formats/assets/model_stream.h"
#include "common/formats/assets/named_files.h"
#include "common/formats/assets/wavefront_lines.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

// The statements that we use of one newmtl.
struct MtlEntry : PhongValues {
  Rgb emission;
  std::string colour_image;
  std::string emission_image;
  std::string bump_image;
  Affine uv_map;
};

using MtlEntries = std::map<std::string, MtlEntry>;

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

// Reads an image's options and name. Without a name, `image` stays as it is.
Affine read_image_statement(WavefrontLines& lines, std::string& image) {
  const Affine map = read_options(lines);
  if (const std::string_view name = image_name_in(lines.name()); !name.empty()) image = name;
  return map;
}

const std::vector<double>& numbers_after_halo(WavefrontLines& lines) {
  if (lines.peek() == "-halo") lines.word();
  return lines.numbers();
}

void read_mtl_statement(std::string_view keyword, WavefrontLines& lines, MtlEntry& entry) {
  const auto colour = [&](std::string_view name) {
    const std::vector<double>& numbers = numbers_after_halo(lines);
    if (numbers.empty() || numbers.size() == 2)
      lines.refuse(fmt::format("{} takes one number or three", name));
    const std::size_t step = numbers.size() == 1 ? 0 : 1;
    return clamped_colour({numbers[0], numbers[step], numbers[2 * step]});
  };
  const auto number = [&](std::string_view name) {
    const std::vector<double>& numbers = numbers_after_halo(lines);
    if (numbers.empty()) lines.refuse(fmt::format("{} takes a number", name));
    return static_cast<float>(numbers[0]);
  };
  if (keyword == "kd") entry.diffuse = colour("Kd");
  if (keyword == "ks") entry.specular = colour("Ks");
  if (keyword == "ke") entry.emission = colour("Ke");
  if (keyword == "ns") entry.shininess = clamped_value(number("Ns"));
  if (keyword == "d") entry.opacity = number("d");
  if (keyword == "tr") entry.opacity = 1 - number("Tr");
  if (keyword == "map_kd") entry.uv_map = read_image_statement(lines, entry.colour_image);
  if (keyword == "map_ke") read_image_statement(lines, entry.emission_image);
  if (keyword == "map_bump" || keyword == "bump") read_image_statement(lines, entry.bump_image);
}

void read_mtl(std::string_view text, MtlEntries& entries) try {
  check_wavefront_start(text);
  WavefrontLines lines(text);
  MtlEntry* entry = nullptr;
  for (std::string keyword; !(keyword = lower_case(lines.next_keyword())).empty();) {
    if (keyword == "newmtl") entry = &entries[std::string(lines.name())];
    if (entry != nullptr) read_mtl_statement(keyword, lines, *entry);
  }
} catch (const LineError& error) {
  refuse_at_line(1 + extent_of({text.data(), error.place}).line, error.what());
}

// An mtllib line names one file or several, and a name may contain blanks.
std::vector<std::filesystem::path> libraries_in(std::string_view names,
                                                const std::filesystem::path& folder,
                                                Sources& sources) {
  std::vector<std::filesystem::path> paths;
  std::string marks = lower_case(names);
  std::ranges::replace_if(
      marks, [](char each) { return each == '\t' || each == '"'; }, ' ');
  for (std::size_t start = marks.find_first_not_of(' ');
       start < names.size() && names[start] != '#';) {
    const std::size_t end = std::min(marks.find(".mtl ", start), names.size()) + 4;
    paths.push_back(find_named_file(names.substr(start, end - start), {&folder, 1}, sources));
    start = marks.find_first_not_of(' ', end);
  }
  return paths;
}

// All the .mtl files of one model.
struct MtlLibraries {
  void add(const std::filesystem::path& named, const std::filesystem::path& model,
           Sources& sources) {
    std::filesystem::path found = named;
    // An .obj file and its .mtl are often renamed together, leaving the mtllib line stale.
    if (!sources.exists(found)) found = std::filesystem::path(model).replace_extension(".mtl");
    if (!sources.exists(found)) {
      warning =
          fmt::format("{} is missing, so the model lacks its materials", printable(named.string()));
    } else if (real_paths.insert(sources.register_binary(found)).second) {
      folders.insert(found.parent_path());
      try {
        read_mtl(sources.read_binary(found), entries);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", printable(found.string()), error.what()));
      }
    }
  }

  MtlEntries entries;
  std::set<std::filesystem::path> real_paths;
  std::set<std::filesystem::path> folders;
  std::string warning;
};

ModelMaterial material_of(const MtlEntry& entry, const auto& load_image) {
  Material material;
  material.extended.texture = load_image(entry.colour_image, ImageUse::kColours);
  material.extended.bump = load_image(entry.bump_image, ImageUse::kHeights);
  // Emission maps are not read, and their colour factor alone would make the whole part glow.
  if (entry.emission_image.empty()) material.emission = entry.emission;
  const Rgb colour = finish_phong_material(entry, material);
  return {colour, material, entry.uv_map};
}

}  // namespace

std::vector<ModelMaterial> read_obj_materials(const std::filesystem::path& model,
                                              const MaterialNames& names, ReadContext& context,
                                              SourceSpan place) {
  MtlLibraries libraries;
  for (const std::string& line : names.libraries) {
    for (const auto& named : libraries_in(line, model.parent_path(), context.sources))
      libraries.add(named, model, context.sources);
  }
  std::string& warning = libraries.warning;
  for (const std::string& name : names.named) {
    if (warning.empty() && !libraries.real_paths.empty() && !libraries.entries.contains(name))
      warning = fmt::format("the model's material {} is in no .mtl file", in_quotes(name));
  }
  if (!warning.empty()) context.diagnostics.warn(place, warning);

  std::vector folders = {model.parent_path()};
  folders.insert(folders.end(), libraries.folders.begin(), libraries.folders.end());
  const auto load_image = [&](std::string_view name, ImageUse use) {
    return load_model_image(name, folders, use, context, place);
  };
  std::vector<ModelMaterial> materials;
  materials.reserve(names.used.size());
  for (const std::optional<std::string>& name : names.used)
    materials.push_back(name ? material_of(libraries.entries[*name], load_image) : ModelMaterial{});
  return materials;
}

}  // namespace mpitrace
