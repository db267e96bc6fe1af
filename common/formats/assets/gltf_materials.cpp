#include "common/formats/assets/gltf_materials.h"

#include <algorithm>

#include "common/formats/assets/model_materials.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

float number_of(const aiMaterial& material, float otherwise, const char* key, unsigned type,
                unsigned index) {
  material.Get(key, type, index, otherwise);
  return clamped_value(otherwise);
}

Rgb colour_of(const aiMaterial& material, float otherwise, const char* key, unsigned type,
              unsigned index) {
  aiColor3D colour;
  if (material.Get(key, type, index, colour) != aiReturn_SUCCESS) return Rgb::grey(otherwise);
  return clamped_colour({colour.r, colour.g, colour.b});
}

// Approximates glTF's microfacet model by a highlight of about the same width and strength.
void set_roughness(float roughness, Material& material) {
  const float smoothness = 1 - std::min(roughness, 1.0F);
  material.specular = Rgb::grey(0.6F * smoothness * smoothness);
  const auto fourth_power = static_cast<float>(portable::pow(std::max(roughness, 0.01F), 4));
  material.shininess = std::clamp(0.5F / fourth_power, 2.0F, 1000.0F);
}

}  // namespace

const aiMaterial& GltfMaterials::material_of(const aiMesh& part) const {
  if (part.mMaterialIndex >= source_.mNumMaterials)
    throw InputError("a part names a material that is not there");
  return *source_.mMaterials[part.mMaterialIndex];
}

std::uint32_t GltfMaterials::index_of(const aiMesh& part) {
  const auto [entry, is_new] = indices_.try_emplace(part.mMaterialIndex, used_.size());
  if (is_new) used_.push_back(convert(material_of(part)));
  return entry->second;
}

unsigned GltfMaterials::uv_set_of(const aiMesh& part) const {
  aiString name;
  unsigned set = 0;
  material_of(part).GetTexture(aiTextureType_DIFFUSE, 0, &name, nullptr, &set);
  return part.HasTextureCoords(set) ? set : 0;
}

ModelMaterial GltfMaterials::convert(const aiMaterial& source) {
  Material material;
  material.extended.texture = image(source, aiTextureType_DIFFUSE, ImageUse::kColours);
  // Emission maps are not read, and their colour factor alone would make the whole part glow.
  if (source.GetTextureCount(aiTextureType_EMISSIVE) == 0)
    material.emission = colour_of(source, 0, AI_MATKEY_COLOR_EMISSIVE);
  Rgb colour = colour_of(source, 1, AI_MATKEY_COLOR_DIFFUSE);
  const float opacity = number_of(source, 1, AI_MATKEY_OPACITY);
  if (aiString mode; source.Get("$mat.gltf.alphaMode", 0, 0, mode) == aiReturn_SUCCESS) {
    set_roughness(number_of(source, 1, AI_MATKEY_ROUGHNESS_FACTOR), material);
    if (mode == aiString("BLEND")) set_opacity(opacity, material);
  } else {
    // The materials of glTF 1.0 are like those of an .mtl file.
    colour = finish_phong_material({colour, colour_of(source, 0, AI_MATKEY_COLOR_SPECULAR),
                                    number_of(source, 0, AI_MATKEY_SHININESS), opacity},
                                   material);
  }
  aiString name;
  source.Get(AI_MATKEY_NAME, name);
  const auto map = uv_transforms_.find(name.C_Str());
  return {colour, material, map != uv_transforms_.end() ? map->second : Affine{}};
}

TextureNumber GltfMaterials::image(const aiMaterial& material, aiTextureType type, ImageUse use) {
  aiString name;
  if (material.GetTexture(type, 0, &name) != aiReturn_SUCCESS || name.length == 0)
    return kNoTexture;
  if (const aiTexture* packed = source_.GetEmbeddedTexture(name.C_Str())) {
    const auto [entry, is_new] = embedded_.try_emplace(packed, kNoTexture);
    // If mHeight is 0, the data is an image file and mWidth is its size in bytes.
    if (is_new && packed->mHeight == 0)
      entry->second =
          context_.images.add({reinterpret_cast<const char*>(packed->pcData), packed->mWidth}, use);
    return entry->second;
  }
  return load_model_image(name.C_Str(), {&folder_, 1}, use, context_, place_);
}

}  // namespace mpitrace
