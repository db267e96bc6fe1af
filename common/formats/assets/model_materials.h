#pragma once

#include <assimp/scene.h>

#include <filesystem>
#include <map>
#include <vector>

#include "common/formats/assets/sanitized_mtl.h"
#include "common/formats/read_context.h"

namespace mpitrace {

// Which set of texture coordinates a part's image takes, and how it moves them.
struct ModelUvSet {
  unsigned set = 0;
  Affine map{};
};

// Turns an imported model's materials into ours, and loads their images.
class ModelMaterials {
 public:
  ModelMaterials(const aiScene& source, const ImageMaps& image_maps,
                 std::vector<std::filesystem::path> folders, ReadContext& context, SourceSpan place)
      : source_(source),
        image_maps_(image_maps),
        folders_(std::move(folders)),
        context_(context),
        place_(place) {}

  // Its material indexes used(). Throws InputError for an image that cannot be read.
  Appearance appearance_of(const aiMesh& part);
  ModelUvSet uv_mapping_of(const aiMesh& part) const;
  const std::vector<Material>& used() const { return used_; }

 private:
  const aiMaterial& material_of(const aiMesh& part) const;
  Appearance convert(const aiMaterial& source);
  TextureNumber image(const aiMaterial& material, aiTextureType type, ImageUse use);

  const aiScene& source_;
  const ImageMaps& image_maps_;
  // In which images are sought.
  std::vector<std::filesystem::path> folders_;
  ReadContext& context_;
  SourceSpan place_;
  std::map<unsigned, Appearance> appearances_;
  std::map<const aiTexture*, TextureNumber> embedded_;
  std::vector<Material> used_;
};

}  // namespace mpitrace
