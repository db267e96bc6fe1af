#pragma once

#include <filesystem>
#include <vector>

#include "common/formats/read_context.h"

// These help to turn the materials of any model format into ours.
namespace mpitrace {

// These return finite, non-negative values, whatever the file says.
float clamped_value(double value);
Rgb clamped_colour(Vec3 colour);

// Lets a surface show what lies behind it, if `opacity` is below 1.
void set_opacity(float opacity, Material& material);

// Returns white for black and for 60% grey, which stand for no colour in a material that may lack
// one.
Rgb white_if_unset(Rgb colour);

// A material as an .mtl file gives it.
struct PhongValues {
  Rgb diffuse = Rgb::grey(0.6F);
  Rgb specular{};
  float shininess = 0;
  float opacity = 1;
};

// Gives a material, which has its images, a highlight and an opacity. Returns its colour.
Rgb finish_phong_material(const PhongValues& values, Material& material);

// Loads an image that a model names, from the first of `folders` that has it. An empty name gives
// kNoTexture, and so does an unknown format, with a warning at `place`. Throws InputError.
TextureNumber load_model_image(std::string_view name,
                               std::span<const std::filesystem::path> folders, ImageUse use,
                               ReadContext& context, SourceSpan place);

}  // namespace mpitrace
