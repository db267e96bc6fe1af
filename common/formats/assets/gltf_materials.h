#pragma once

#include <assimp/scene.h>

#include <filesystem>
#include <map>
#include <vector>

#include "common/formats/assets/sanitized_gltf.h"
#include "common/formats/geometry/polygon_mesh.h"
#include "common/formats/read_context.h"

namespace mpitrace {

// Turns the materials of a glTF file that Assimp has imported into ours, and loads their images.
class GltfMaterials {
 public:
  GltfMaterials(const aiScene& source, const UvTransforms& uv_transforms,
                std::filesystem::path folder, ReadContext& context, SourceSpan place)
      : source_(source),
        uv_transforms_(uv_transforms),
        folder_(std::move(folder)),
        context_(context),
        place_(place) {}

  // Returns an index into used(). Throws InputError for an image that cannot be read.
  std::uint32_t index_of(const aiMesh& part);
  // Returns the set of texture coordinates that the part's texture uses.
  unsigned uv_set_of(const aiMesh& part) const;
  const std::vector<ModelMaterial>& used() const { return used_; }

 private:
  const aiMaterial& material_of(const aiMesh& part) const;
  ModelMaterial convert(const aiMaterial& source);
  TextureNumber image(const aiMaterial& material, aiTextureType type, ImageUse use);

  const aiScene& source_;
  const UvTransforms& uv_transforms_;
  std::filesystem::path folder_;
  ReadContext& context_;
  SourceSpan place_;
  std::map<unsigned, std::uint32_t> indices_;
  std::map<const aiTexture*, TextureNumber> embedded_;
  std::vector<ModelMaterial> used_;
};

}  // namespace mpitrace
