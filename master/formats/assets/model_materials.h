#pragma once

#include <assimp/scene.h>

#include <filesystem>
#include <map>
#include <vector>

#include "master/formats/assets/plain_mtl.h"
#include "master/formats/reading.h"

namespace mpitrace {

// Which set of texture coordinates a part's image takes, and how it moves them.
struct ModelChart {
  unsigned set = 0;
  Affine map{};
};

// Turns an imported model's materials into ours, and loads their images.
class ModelMaterials {
 public:
  ModelMaterials(const aiScene& source, const ImageMaps& image_maps,
                 std::vector<std::filesystem::path> folders, Reading& reading, Place place)
      : source_(source),
        image_maps_(image_maps),
        folders_(std::move(folders)),
        reading_(reading),
        place_(place) {}

  // Its material indexes used(). Throws InputError for an image that cannot be read.
  Paint paint_of(const aiMesh& part);
  ModelChart chart_of(const aiMesh& part) const;
  const std::vector<Material>& used() const { return used_; }

 private:
  const aiMaterial& material_of(const aiMesh& part) const;
  Paint convert(const aiMaterial& source);
  TextureNumber image(const aiMaterial& material, aiTextureType type, ImageUse use);

  const aiScene& source_;
  const ImageMaps& image_maps_;
  // In which images are sought.
  std::vector<std::filesystem::path> folders_;
  Reading& reading_;
  Place place_;
  std::map<unsigned, Paint> paints_;
  std::map<const aiTexture*, TextureNumber> embedded_;
  std::vector<Material> used_;
};

}  // namespace mpitrace
