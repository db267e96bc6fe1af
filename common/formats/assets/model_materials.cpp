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
  if (opacity >= 1) return;
  material.extended.opacity = opacity;
  material.extended.fades = Toggle::kOn;
  material.shadow_transmittance = Rgb::grey(1 - opacity);
}

Rgb white_if_unset(Rgb colour) {
  return colour == Rgb{} || colour == Rgb::grey(0.6F) ? Rgb::grey(1) : colour;
}

Rgb finish_phong_material(const PhongValues& values, Material& material) {
  if (values.shininess >= 1) {
    material.shininess = values.shininess;
    material.specular = values.specular;
  }
  // .mtl files disagree on whether 0 is clear or opaque. Nobody models an invisible surface, so 0
  // is taken for opaque.
  if (values.opacity > 0) set_opacity(values.opacity, material);
  return material.extended.texture == kNoTexture ? values.diffuse : white_if_unset(values.diffuse);
}

TextureNumber load_model_image(std::string_view name,
                               std::span<const std::filesystem::path> folders, ImageUse use,
                               ReadContext& context, SourceSpan place) {
  if (name.empty()) return kNoTexture;
  const std::filesystem::path path = find_named_file(name, folders, context.sources);
  if (!named_by_extension<ImageKind>(path)) {
    context.diagnostics.warn(place, fmt::format("{} is left out: images must be PNG, JPEG or EXR",
                                                in_quotes(path.filename().string())));
    return kNoTexture;
  }
  return context.images.load(path, use);
}

}  // namespace mpitrace
