#pragma once

#include <assimp/scene.h>

#include <filesystem>
#include <map>
#include <vector>

#include "common/formats/assets/sanitized_mtl.h"
#include "common/formats/read_context.h"

namespace mpitrace {

// The set of texture coordinates that a part's texture uses, and the transform applied to them.
struct ModelUvSet {
  unsigned set = 0;
  Affine map{};
};

// Turns an imported model's materials into ours, and loads their images.
class ModelMaterials {
 public:
  ModelMaterials(const aiScene& source, const UvTransforms& uv_transforms,
                 std::vector<std::filesystem::path> folders, ReadContext& context, SourceSpan place)
      : source_(source),
        uv_transforms_(uv_transforms),
        folders_(std::move(folders)),
        context_(context),
        place_(place) {}

  // Returns an appearance whose material is an index into used(). Throws InputError for an image
  // that cannot be read.
  Appearance appearance_of(const aiMesh& part);
  ModelUvSet uv_set_of(const aiMesh& part) const;
  const std::vector<Material>& used() const { return used_; }

 private:
  const aiMaterial& material_of(const aiMesh& part) const;
  Appearance convert(const aiMaterial& source);
  TextureNumber image(const aiMaterial& material, aiTextureType type, ImageUse use);

  const aiScene& source_;
  const UvTransforms& uv_transforms_;
  // Images are looked for in these folders.
  std::vector<std::filesystem::path> folders_;
  ReadContext& context_;
  SourceSpan place_;
  std::map<unsigned, Appearance> appearances_;
  std::map<const aiTexture*, TextureNumber> embedded_;
  std::vector<Material> used_;
};

}  // namespace mpitrace
