#include "common/formats/assets/mtl_file.h"

#include <fmt/format.h>

#include "common/formats/assets/mtl_entry.h"
#include "common/formats/assets/named_files.h"
#include "common/formats/assets/wavefront_lines.h"
#include "common/formats/file_stack.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

// An mtllib line names one file or several, and a name may contain blanks.
std::vector<std::filesystem::path> libraries_in(std::string_view names,
                                                const std::filesystem::path& folder,
                                                ReadContext& context) {
  std::vector<std::filesystem::path> paths;
  std::string marks = lower_case(names);
  std::ranges::replace_if(
      marks, [](char each) { return each == '\t' || each == '"'; }, ' ');
  for (std::size_t start = marks.find_first_not_of(' ');
       start < names.size() && names[start] != '#';) {
    const std::size_t end = std::min(marks.find(".mtl ", start), names.size()) + 4;
    paths.push_back(find_named_file(names.substr(start, end - start), {&folder, 1}, context));
    start = marks.find_first_not_of(' ', end);
  }
  return paths;
}

// All the .mtl files of one model.
struct MtlLibraries {
  void add(const std::filesystem::path& named, ModelFile& model) {
    Sources& sources = model.context.sources;
    std::filesystem::path found = named;
    // An .obj file and its .mtl are often renamed together, leaving the mtllib line stale.
    if (!sources.exists(found)) {
      found = without_gzip_suffix(model.path).replace_extension(".mtl");
      if (!sources.exists(found)) found = in_other_case(found, model.context).value_or(found);
      if (sources.exists(found))
        model.note(fmt::format("{} is missing, so {} is read in its place",
                               printable(named.string()), printable(found.string())));
    }
    if (!sources.exists(found)) {
      warning =
          fmt::format("{} is missing, so the model lacks its materials", printable(named.string()));
    } else if (real_paths.insert(sources.register_binary(found)).second) {
      folders.insert(found.parent_path());
      try {
        read_mtl(sources.read_binary(found, starts_as_wavefront), entries);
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

}  // namespace

std::vector<ModelMaterial> read_obj_materials(const MaterialNames& names, ModelFile& model) {
  MtlLibraries libraries;
  for (const std::string& line : names.libraries) {
    for (const auto& named : libraries_in(line, model.path.parent_path(), model.context))
      libraries.add(named, model);
  }
  std::string& warning = libraries.warning;
  for (const std::string& name : names.named) {
    if (warning.empty() && !libraries.real_paths.empty() && !libraries.entries.contains(name))
      warning = fmt::format("the model's material {} is in no .mtl file", in_quotes(name));
  }
  if (!warning.empty()) model.warn(warning);
  if (names.libraries.empty() && !names.named.empty())
    model.leave_out("its materials, since it has no mtllib line");

  std::vector folders = {model.path.parent_path()};
  folders.insert(folders.end(), libraries.folders.begin(), libraries.folders.end());
  std::vector<ModelMaterial> materials;
  materials.reserve(names.used.size());
  for (const std::optional<std::string>& name : names.used)
    materials.push_back(name ? material_of(libraries.entries[*name], folders, model)
                             : ModelMaterial{});
  return materials;
}

}  // namespace mpitrace
