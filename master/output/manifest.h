#pragma once

#include <optional>

#include "common/formats/input_hash.h"
#include "master/output/identity.h"
#include "master/output/output_file.h"

// The manifest of a finished picture, by which --resume knows it without reading its scene.
// docs/checkpoints.md gives the format. It is no part of the picture's bytes, so that equal
// pictures have equal files.
namespace mpitrace {

struct Manifest {
  // This hashes the flags that decide how the scene is read and rendered.
  std::string request;
  Identity identity;
  int camera = 0;
  // This is the frame of the scene's own animation, or View::kStill.
  int frame = -1;
  std::uint64_t pixels = 0;
  std::string checksum{};
  // These are as from_scene_folder() returns them.
  std::vector<InputFile> files{};

  bool operator==(const Manifest&) const = default;
};

// Returns the files with their paths from the scene's folder, or else absolute. The scene's own
// path is empty.
std::vector<InputFile> from_scene_folder(std::vector<InputFile> files,
                                         const std::filesystem::path& scene);

// Undoes from_scene_folder() for one file.
inline std::filesystem::path path_of_input(const InputFile& file,
                                           const std::filesystem::path& scene) {
  return file.path.empty() ? scene : scene.parent_path() / file.path;
}

// Returns the hash that InputFile has for the file, or nothing if it is no readable regular file.
std::optional<std::uint64_t> hash_input(const std::filesystem::path& path);

// Returns whether each of the files has the same contents now, or is still absent.
bool are_unchanged(const std::vector<InputFile>& files, const std::filesystem::path& scene);

// Attaches the manifest to a file that is complete, as an extended attribute. Where that fails, it
// goes into a hidden file beside the target if `may_add_file`.
void write_manifest(const Manifest& manifest, const OutputFile& file, bool may_add_file);

// Returns the manifest that all the files have, unless any of them has changed since.
std::optional<Manifest> read_manifest(const std::vector<std::filesystem::path>& paths);

// Removes a file together with its manifest.
void remove_with_manifest(const std::filesystem::path& path);

}  // namespace mpitrace
