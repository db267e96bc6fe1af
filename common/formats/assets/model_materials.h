#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "common/formats/assets/model_file.h"

// These help to turn the materials of any model format into ours.
namespace mpitrace {

// These return finite, non-negative values, whatever the file says.
float clamped_value(double value);
Rgb clamped_colour(Vec3 colour);

// Lets a surface show what lies behind it, if `opacity` is below 1 or its alpha varies. Its maps
// and its transmission must have been set.
void set_opacity(float opacity, Material& material);

// Sets the highlight and the metal of glTF's model. The maps and the transmission must have been
// set.
void set_metallic_roughness(float metallic, float roughness, Material& material);

// Makes the surface show its colour, whatever the light.
void set_unlit(Material& material);

// Returns how a map's image is encoded.
ImageUse use_of(MapRole role);

// Returns what `load` does. A model is drawn without any image but that of its colours or bumps, so
// for the other roles an InputError gives kNoTexture, with a note.
TextureNumber load_for_role(MapRole role, ModelFile& model,
                            const std::function<TextureNumber()>& load);

// Loads an image that a model names, from the first of `folders` that has it. An empty name gives
// kNoTexture. So does an image that the model is drawn without, with a message. Throws InputError.
TextureNumber load_model_image(std::string_view name,
                               std::span<const std::filesystem::path> folders, MapRole role,
                               ModelFile& model);

}  // namespace mpitrace
