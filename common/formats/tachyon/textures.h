#pragma once

#include <map>
#include <vector>

#include "common/formats/read_context.h"
#include "common/formats/tachyon/words.h"

namespace mpitrace {

// The textures of a .dat file. Those that differ only in colour share one material.
class TachyonTextures {
 public:
  explicit TachyonTextures(ReadContext& context) : context_(context) {}

  // TexDef and TexAlias.
  void define(TachyonWords& words);
  void alias(TachyonWords& words);

  // A texture in full, or by its name.
  Appearance read(TachyonWords& words);
  // For a light's own sphere.
  Appearance light_body(Rgb colour) { return {colour, number_of({.is_light = true})}; }
  // The same, cut by a run of Scene::clips.
  Appearance clipped(Appearance appearance, std::uint32_t first_clip, std::uint32_t clips);

  // By the numbers in the paints. The settings must be settled.
  std::vector<Material> resolve() const;

 private:
  struct TextureParams {
    float ambient = 0;
    float diffuse = 0;
    float specular = 0;
    float opacity = 1;
    float phong = 0;
    float phong_size = 1;
    float outline = 0;
    float outline_width = 0;
    bool is_metal = false;
    bool is_raster3d = false;
    bool is_light = false;
    std::uint32_t first_clip = 0;
    std::uint32_t clips = 0;

    auto operator<=>(const TextureParams&) const = default;
  };

  // Null if the name is taken.
  Appearance* claim(SourceSpan name);
  Appearance read_body(TachyonWords& words);
  Appearance understand_body(TachyonWords& words, bool& is_plain);
  void pass_function(TachyonWords& words, SourceSpan place, int function);
  Appearance named(SourceSpan name) const;
  std::uint32_t number_of(const TextureParams& texture);
  Material material_of(const TextureParams& texture) const;

  ReadContext& context_;
  std::vector<TextureParams> texture_params_;
  std::map<TextureParams, std::uint32_t> numbers_;
  std::map<std::string_view, Appearance> named_;
  // The last few bodies as typed, since exports repeat them for every atom.
  std::vector<std::pair<SourceSpan, Appearance>> recent_;
};

}  // namespace mpitrace
