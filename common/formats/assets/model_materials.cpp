#include "common/formats/assets/model_materials.h"

#include <algorithm>

#include "common/formats/assets/named_files.h"
#include "common/formats/text/extension.h"

namespace mpitrace {

float clamped_value(double value) {
  return value > 0 ? static_cast<float>(std::min(value, 1e6)) : 0;
}

Rgb clamped_colour(Vec3 colour) {
  return {clamped_value(colour.x), clamped_value(colour.y), clamped_value(colour.z)};
}

void set_opacity(float opacity, Material& material) {
  ExtendedMaterial& extended = material.extended;
  if (opacity >= 1 && !extended.has(kAlphaMap) && extended.vertex_alpha == Toggle::kOff) return;
  extended.alpha_mode = AlphaMode::kBlend;
  extended.opacity = opacity = std::min(opacity, 1.0F);
  extended.fades = Toggle::kOn;
  Rgb& passing = material.shadow_transmittance;
  for (float* share : {&passing.r, &passing.g, &passing.b}) *share = 1 - opacity + opacity * *share;
}

void set_metallic_roughness(float metallic, float roughness, Material& material) {
  const float smoothness = 1 - roughness;
  const float square = roughness * roughness;
  material.specular = Rgb::grey(kSmoothSpecular * smoothness * smoothness);
  material.shininess =
      std::max(0.5F / std::max(square * square, 0.5F / kSmoothShininess), kRoughShininess);
  // A wholly rough metal looks like any other rough surface, and so needs no extended shading.
  ExtendedMaterial& extended = material.extended;
  const bool shows_metal = metallic > 0 && (roughness < 1 || material.transmit > 0);
  if (!shows_metal && !extended.has(kRoughnessMap)) return;
  extended.metallic = metallic;
  extended.roughness = roughness;
}

void set_unlit(Material& material) {
  material.ambient = material.diffuse = 0;
  material.specular = {};
  material.emit = 1;
  material.shadows = Toggle::kOff;
}

ImageUse use_of(MapRole role) {
  return role == kColourMap || role == kEmissionMap ? ImageUse::kColours : ImageUse::kNumbers;
}

TextureNumber load_for_role(MapRole role, ModelFile& model,
                            const std::function<TextureNumber()>& load) try {
  return load();
} catch (const InputError& error) {
  if (role == kColourMap || role == kBumpMap) throw;
  model.note(fmt::format("an image is left out: {}", error.what()));
  return kNoTexture;
}

TextureNumber load_model_image(std::string_view name,
                               std::span<const std::filesystem::path> folders, MapRole role,
                               ModelFile& model) {
  if (name.empty()) return kNoTexture;
  const std::filesystem::path path = find_named_file(name, folders, model.context);
  const std::optional<ImageKind> kind = named_by_extension<ImageKind>(path);
  const auto load = [&] {
    if (!kind) refuse_file(path, "images must be PNG, JPEG, EXR, TGA, BMP or PPM");
    return model.context.images.load(path, use_of(role));
  };
  try {
    return load_for_role(role, model, load);
  } catch (const InputError& error) {
    if (kind && is_fatal_if_unreadable(*kind)) throw;
    model.warn(
        fmt::format("{} is left out: {}", in_quotes(path.filename().string()), error.what()));
    return kNoTexture;
  }
}

}  // namespace mpitrace
