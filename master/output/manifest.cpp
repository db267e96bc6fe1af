#include "master/output/manifest.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iomanip>
#include <sstream>

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/formats/limits.h"
#include "common/formats/particles/packed_header.h"
#include "master/output/stamp_attribute.h"

namespace mpitrace {
namespace {

constexpr const char* kManifestAttribute = "user.mpitrace.manifest";
constexpr std::string_view kManifestSuffix = ".manifest";

// An attribute survives when its file is overwritten, so the first line ties it to one version of
// the file.
std::string first_line_for(const DiskFile& file, std::string_view format) {
  return fmt::format("mpitrace manifest 1 of {} bytes of {}{}\n", file.size(), format,
                     time_suffix(file));
}

std::string manifest_lines(const Manifest& manifest) {
  std::ostringstream text;
  text << fmt::format("request {}\ninputs {}\nview {} {}\npixels {} {}\npictures {}\n",
                      manifest.request, manifest.identity.inputs, manifest.camera, manifest.frame,
                      manifest.pixels, manifest.checksum, manifest.pictures);
  text << "scene " << manifest.scene << '\n';
  for (const auto& [name, value] : manifest.identity.settings)
    text << "setting " << name << ' ' << std::quoted(value) << '\n';
  for (const auto& [path, hash, is_frame] : manifest.files)
    text << (hash ? fmt::format("{} {:016x} ", is_frame ? "frame" : "file", *hash) : "absent ")
         << path << '\n';
  return text.str() + "end\n";
}

// A text is sound only if it is just what the parsed manifest would be written as.
std::optional<Manifest> parse_manifest(const std::string& lines) {
  std::istringstream text(lines);
  Manifest manifest;
  std::string word;
  text >> word >> manifest.request >> word >> manifest.identity.inputs >> word >> manifest.camera >>
      manifest.frame >> word >> manifest.pixels >> manifest.checksum >> word >> manifest.pictures >>
      word >> manifest.scene;
  while (text >> word && word != "end") {
    if (word == "setting") {
      auto& [name, value] = manifest.identity.settings.emplace_back();
      text >> name >> std::quoted(value);
      continue;
    }
    InputFile& file = manifest.files.emplace_back();
    file.is_frame = word == "frame";
    if (word != "absent") text >> std::hex >> file.hash.emplace();
    text >> file.path;
  }
  if (manifest_lines(manifest) != lines) return std::nullopt;
  return manifest;
}

}  // namespace

std::optional<Manifest> read_manifest(const std::filesystem::path& path, std::string_view format) {
  std::error_code missing;
  const std::filesystem::path real = std::filesystem::canonical(path, missing);
  const std::optional<DiskFile> file = DiskFile::open_for_reading(real);
  if (!file) return std::nullopt;
  const std::string first_line = first_line_for(*file, format);
  std::string text = read_attribute(real, kManifestAttribute);
  if (text.empty()) {
    const auto beside = DiskFile::open_for_reading(hidden_beside(real, kManifestSuffix));
    if (beside && beside->size() <= kMaxDescriptionBytes &&
        beside->read(0, first_line.size()) == first_line)
      text = beside->read(0, beside->size());
  }
  if (!text.starts_with(first_line)) return std::nullopt;
  return parse_manifest(text.substr(first_line.size()));
}

std::optional<std::uint64_t> hash_input(const std::filesystem::path& path) try {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return std::nullopt;
  if (const std::optional<std::uint64_t> packed = packed_file_identity(path)) return packed;
  GzipFile file(path);
  RunningHash hash;
  std::string buffer(std::size_t{1} << 16U, '\0');
  for (std::string_view piece; !(piece = file.read(buffer)).empty();) hash.add(piece);
  return hash.value();
} catch (const InputError&) {
  return std::nullopt;
}

bool are_unchanged(const Manifest& manifest, const std::filesystem::path& scene,
                   const std::vector<InputFile>& known) {
  // From another folder, the scene's own names would lead to other files.
  if (manifest.files.size() > 1 && manifest.scene.parent_path() != scene.parent_path())
    return false;
  return std::ranges::all_of(manifest.files, [&](const InputFile& file) {
    const std::filesystem::path& path = manifest.path_of(file, scene);
    if (std::ranges::count(known, InputFile{path, file.hash, file.is_frame}) > 0) return true;
    if (file.is_frame) return false;
    std::error_code missing;
    return file.hash ? hash_input(path) == file.hash : !std::filesystem::exists(path, missing);
  });
}

std::string hash_versions(const std::vector<std::filesystem::path>& paths) {
  RunningHash hash;
  for (const std::filesystem::path& path : paths) {
    if (const std::optional<DiskFile> file = DiskFile::open_for_reading(path))
      hash.add(first_line_for(*file, path.native()));
  }
  return hash.hex();
}

void write_manifest(const Manifest& manifest, const OutputFile& file, std::string_view format,
                    bool may_add_file) {
  const std::string text = first_line_for(file.disk_file(), format) + manifest_lines(manifest);
  const std::filesystem::path beside = hidden_beside(file.target(), kManifestSuffix);
  if (!file.disk_file().set_attribute(kManifestAttribute, text) && may_add_file) {
    write_file_atomically(beside, text);
  } else {
    unlink(beside.c_str());
  }
}

std::optional<Manifest> read_manifest(const std::vector<ImagePath>& images) {
  std::optional<Manifest> common;
  for (const ImagePath& image : images) {
    std::optional<Manifest> manifest = read_manifest(image.path, name_of(image.format));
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
