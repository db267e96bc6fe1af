#include "master/output/manifest.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iomanip>
#include <sstream>

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/formats/text/gzip_file.h"
#include "master/output/stamp_attribute.h"

namespace mpitrace {
namespace {

constexpr const char* kManifestAttribute = "user.mpitrace.manifest";
constexpr std::string_view kManifestSuffix = ".manifest";

// An attribute survives when its file is overwritten, so the first line ties it to one version of
// the file.
std::string first_line_for(const DiskFile& file) {
  return fmt::format("mpitrace manifest 1 of {} bytes{}\n", file.size(), time_suffix(file));
}

std::string manifest_lines(const Manifest& manifest) {
  std::ostringstream text;
  text << fmt::format("request {}\ninputs {}\nview {} {}\npixels {} {}\n", manifest.request,
                      manifest.identity.inputs, manifest.camera, manifest.frame, manifest.pixels,
                      manifest.checksum);
  for (const auto& [name, value] : manifest.identity.settings)
    text << "setting " << name << ' ' << std::quoted(value) << '\n';
  for (const auto& [path, hash] : manifest.files)
    text << (hash ? fmt::format("file {:016x} ", *hash) : "absent ") << path << '\n';
  return text.str() + "end\n";
}

// A text is sound only if it is just what the parsed manifest would be written as.
std::optional<Manifest> parse_manifest(const std::string& lines) {
  std::istringstream text(lines);
  Manifest manifest;
  std::string word;
  text >> word >> manifest.request >> word >> manifest.identity.inputs >> word >> manifest.camera >>
      manifest.frame >> word >> manifest.pixels >> manifest.checksum;
  while (text >> word && word != "end") {
    if (word == "setting") {
      auto& [name, value] = manifest.identity.settings.emplace_back();
      text >> name >> std::quoted(value);
      continue;
    }
    InputFile& file = manifest.files.emplace_back();
    if (word == "file") text >> std::hex >> file.hash.emplace();
    text >> file.path;
  }
  if (manifest_lines(manifest) != lines) return std::nullopt;
  return manifest;
}

std::optional<Manifest> manifest_of(const std::filesystem::path& path) {
  std::error_code missing;
  const std::filesystem::path real = std::filesystem::canonical(path, missing);
  const std::optional<DiskFile> file = DiskFile::open_for_reading(real);
  if (!file) return std::nullopt;
  const std::string first_line = first_line_for(*file);
  std::string text = read_attribute(real, kManifestAttribute);
  if (text.empty()) {
    const auto beside = DiskFile::open_for_reading(hidden_beside(real, kManifestSuffix));
    if (beside && beside->read(0, first_line.size()) == first_line)
      text = beside->read(0, beside->size());
  }
  if (!text.starts_with(first_line)) return std::nullopt;
  return parse_manifest(text.substr(first_line.size()));
}

}  // namespace

std::vector<InputFile> from_scene_folder(std::vector<InputFile> files,
                                         const std::filesystem::path& scene) {
  const std::string folder = scene.parent_path() / "";
  for (InputFile& file : files) {
    const std::string path = file.path;
    if (file.path == scene) {
      file.path.clear();
    } else {
      file.path = path.starts_with(folder) ? std::filesystem::path(path.substr(folder.size()))
                                           : std::filesystem::absolute(path);
    }
  }
  return files;
}

std::optional<std::uint64_t> hash_input(const std::filesystem::path& path) try {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return std::nullopt;
  GzipFile file(path);
  RunningHash hash;
  std::string buffer(std::size_t{1} << 16U, '\0');
  for (std::string_view piece; !(piece = file.read(buffer)).empty();) hash.add(piece);
  return hash.value();
} catch (const InputError&) {
  return std::nullopt;
}

bool are_unchanged(const std::vector<InputFile>& files, const std::filesystem::path& scene) {
  return std::ranges::all_of(files, [&](const InputFile& file) {
    const std::filesystem::path path = path_of_input(file, scene);
    std::error_code missing;
    return file.hash ? hash_input(path) == file.hash : !std::filesystem::exists(path, missing);
  });
}

void write_manifest(const Manifest& manifest, const OutputFile& file, bool may_add_file) {
  const std::string text = first_line_for(file.disk_file()) + manifest_lines(manifest);
  const std::filesystem::path beside = hidden_beside(file.target(), kManifestSuffix);
  if (!file.disk_file().set_attribute(kManifestAttribute, text) && may_add_file) {
    write_file_atomically(beside, text);
  } else {
    unlink(beside.c_str());
  }
}

std::optional<Manifest> read_manifest(const std::vector<std::filesystem::path>& paths) {
  std::optional<Manifest> common;
  for (const std::filesystem::path& path : paths) {
    std::optional<Manifest> manifest = manifest_of(path);
    if (!manifest || (common && manifest != common)) return std::nullopt;
    common = std::move(manifest);
  }
  return common;
}

void remove_with_manifest(const std::filesystem::path& path) {
  unlink(path.c_str());
  unlink(hidden_beside(path, kManifestSuffix).c_str());
}

}  // namespace mpitrace
