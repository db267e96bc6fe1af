#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "common/formats/assets/model_file.h"
#include "common/formats/geometry/polygon_mesh.h"

namespace mpitrace {

// An image statement of an .mtl file.
struct MtlImage {
  std::string name;
  // This has the options, and no image yet.
  ImageMap map;
  bool names_channel = false;
};

// The statements of one newmtl.
struct MtlEntry {
  std::optional<Rgb> diffuse;
  Rgb specular{};
  Rgb emission{};
  Rgb filter = Rgb::grey(1);
  float shininess = 0;
  float opacity = 1;
  float ior = 1;
  int illumination = 2;
  std::optional<float> roughness;
  std::optional<float> metallic;
  std::map<MapRole, MtlImage> images;
  std::string ambient_image;
  // These statements and options are not honoured.
  std::set<std::string> left_out;
};

using MtlEntries = std::map<std::string, MtlEntry>;

// Adds the materials of an .mtl file's text. Throws InputError.
void read_mtl(std::string_view text, MtlEntries& entries);

// Converts a material, and loads its images from the first of `folders` that has each. Throws
// InputError.
ModelMaterial material_of(const MtlEntry& entry, std::span<const std::filesystem::path> folders,
                          ModelFile& model);

}  // namespace mpitrace
