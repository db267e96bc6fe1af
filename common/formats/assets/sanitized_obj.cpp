#include "common/formats/assets/sanitized_obj.h"

#include <fmt/compile.h>

#include "common/formats/assets/named_files.h"
#include "common/formats/assets/wavefront_lines.h"
#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// The count of a file's vertices, texture coordinates or normals, for checking faces' indices.
struct IndexedList {
  std::string_view keyword;
  double count = 0;
  // Faces may refer forward, so the highest index is checked at the end of the file.
  double highest = 0;
  SourceSpan highest_at{};
};

// Rewrites an OBJ file's statements into `text`.
struct ObjText {
  // With `colours`, a vertex that has no colour gets white: Assimp needs all to have one, or none.
  ObjText(std::string_view source, bool colours) : lines(source), colour_every_vertex(colours) {
    for (std::string keyword; !(keyword = lines.next_keyword()).empty();) add_statement(keyword);
    for (const IndexedList& each : lists) {
      // Some exporters refer to texture coordinates and normals that they never write.
      const bool is_checked = each.count > 0 || each.keyword == "v";
      if (is_checked && each.highest > each.count)
        refuse_line(source, each.highest_at,
                    fmt::format("there is no '{}' number {}", each.keyword, each.highest));
    }
  }

  void add_statement(std::string_view keyword) {
    for (IndexedList& each : lists) each.count += each.keyword == keyword ? 1 : 0;
    if (keyword == "v") {
      add_vertex();
    } else if (keyword == "vt" || keyword == "vn") {
      // Exporters spell NaN in many ways, so a value that does not parse becomes 0.
      add_numbers(keyword, lines.numbers(), keyword == "vt" ? 2 : 3, 0);
    } else if (keyword == "f") {
      add_face();
    } else if (keyword == "usemtl") {
      text += fmt::format("usemtl {}\n", marked_name(*materials.emplace(lines.name()).first));
    } else if (keyword == "mtllib") {
      libraries.emplace(lines.name());
    }
  }

  void add_numbers(std::string_view keyword, std::span<const double> numbers, std::size_t count,
                   double otherwise) {
    text += keyword;
    for (std::size_t i = 0; i < count; ++i)
      text += fmt::format(FMT_COMPILE(" {}"), i < numbers.size() ? numbers[i] : otherwise);
    text += '\n';
  }

  void add_vertex() {
    std::span<const double> numbers = lines.numbers();
    if (numbers.size() < 3 || numbers.size() == 5 || numbers.size() > 7)
      lines.refuse("a vertex takes three numbers, and perhaps three for its colour");
    const bool has_colour = numbers.size() >= 6;
    (has_colour ? has_coloured : has_uncoloured) = true;
    // A fourth number is a weight, which only curves use.
    if (!has_colour) numbers = numbers.first(3);
    add_numbers("v", numbers, has_colour || colour_every_vertex ? 6 : 3, 1);
  }

  void add_face() {
    text += 'f';
    for (SourceSpan corner = lines.word(); !corner.empty(); corner = lines.word()) {
      (text += ' ') += corner;
      note_indices(corner);
    }
    text += '\n';
  }

  void note_indices(SourceSpan corner) {
    std::string_view rest = corner;
    for (IndexedList& each : lists) {
      const double number = take_number(rest).value_or(0);
      if (number > each.highest) {
        each.highest = number;
        each.highest_at = corner;
      }
      if (!rest.starts_with('/')) break;
      rest.remove_prefix(1);
    }
    if (!rest.empty() || corner.find_first_not_of("0123456789/+-") != SourceSpan::npos)
      lines.refuse(fmt::format("{} is not the number of a vertex", in_quotes(corner)));
  }

  WavefrontLines lines;
  bool colour_every_vertex;
  // Assimp needs the library before the faces. ModelFiles serves it under any name.
  std::string text = "mtllib all.mtl\no model\nusemtl DefaultMaterial\n";
  std::array<IndexedList, 3> lists = {{{"v"}, {"vt"}, {"vn"}}};
  std::set<std::string> materials;
  std::set<std::string> libraries;
  bool has_coloured = false;
  bool has_uncoloured = false;
};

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

}  // namespace

SanitizedObj read_sanitized_obj(const std::filesystem::path& path, Sources& sources) {
  const std::string source = sources.read_binary(path);
  ObjText obj(source, false);
  if (obj.has_coloured && obj.has_uncoloured) obj = ObjText(source, true);

  SanitizedMtl mtl;
  SanitizedObj::Notes notes;
  std::set<std::filesystem::path> read;
  for (const std::string& names : obj.libraries) {
    for (const std::filesystem::path& named : libraries_in(names, path.parent_path(), sources)) {
      std::filesystem::path found = named;
      // An .obj file and its .mtl are often renamed together, leaving the mtllib line stale.
      if (!sources.exists(found)) found = std::filesystem::path(path).replace_extension(".mtl");
      if (!sources.exists(found)) {
        notes.warning = fmt::format("{} is missing, so the model lacks its materials",
                                    printable(named.string()));
      } else if (read.insert(sources.register_binary(found)).second) {
        notes.folders.insert(found.parent_path());
        try {
          mtl.add(sources.read_binary(found));
        } catch (const InputError& error) {
          throw InputError(fmt::format("{}: {}", printable(found.string()), error.what()));
        }
      }
    }
  }
  for (const std::string& name : obj.materials) {
    if (notes.warning.empty() && !read.empty() && !mtl.uv_transforms.contains(marked_name(name)))
      notes.warning = fmt::format("the model's material {} is in no .mtl file", in_quotes(name));
  }
  notes.uv_transforms = std::move(mtl.uv_transforms);
  return {std::move(obj.text), std::move(mtl.text), std::move(notes)};
}

}  // namespace mpitrace
