#pragma once

#include <optional>

#include "common/formats/input_hash.h"
#include "master/output/identity.h"
#include "master/output/output_file.h"
#include "master/output/output_names.h"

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
  // The paths are as the reader opened them, so a relative one starts at the current folder.
  std::filesystem::path scene{};
  std::vector<InputFile> files{};
  // Only a video has this: hash_versions() of the pictures that were written beside it.
  std::string pictures = "none";

  bool operator==(const Manifest&) const = default;

  // Returns where one of the files is, for a run that names the scene by `scene_now`.
  const std::filesystem::path& path_of(const InputFile& file,
                                       const std::filesystem::path& scene_now) const {
    return file.path == scene ? scene_now : file.path;
  }
};

// Returns the hash that InputFile has for the file, or nothing if it is no readable regular file.
std::optional<std::uint64_t> hash_input(const std::filesystem::path& path);

// Returns whether reading `scene` would meet the manifest's files, with the same contents. A
// trajectory is not searched here, so its frames must be among `known`.
bool are_unchanged(const Manifest& manifest, const std::filesystem::path& scene,
                   const std::vector<InputFile>& known);

// Returns a hash of the files' names, sizes and times.
std::string hash_versions(const std::vector<std::filesystem::path>& paths);

// Attaches the manifest to a file that is complete, as an extended attribute. Where that fails, it
// goes into a hidden file beside the target if `may_add_file`.
void write_manifest(const Manifest& manifest, const OutputFile& file, std::string_view format,
                    bool may_add_file);

// Returns the file's manifest, unless the file has changed since or is in another format.
std::optional<Manifest> read_manifest(const std::filesystem::path& path, std::string_view format);
// Returns the manifest that all the images have.
std::optional<Manifest> read_manifest(const std::vector<ImagePath>& images);

// Removes a file together with its manifest.
void remove_with_manifest(const std::filesystem::path& path);

}  // namespace mpitrace
