#pragma once

#include <map>
#include <vector>

#include "common/formats/tachyon/texture_functions.h"

namespace mpitrace {

// The textures of a .dat file, which are Tachyon's materials. Textures that differ only in colour
// share one Material.
class TachyonTextures {
 public:
  TachyonTextures(ReadContext& context, TachyonImages& images)
      : context_(context), images_(images) {}

  // These read TexDef and TexAlias statements.
  void define(TachyonWords& words);
  void alias(TachyonWords& words);

  // Reads a shape's texture, which is written in full or given by name.
  Appearance read(TachyonWords& words);
  // Returns the texture that Tachyon gives a shape without one, and warns with `cause` at `place`.
  Appearance fallback(SourceSpan place, std::string_view cause);
  // Returns the appearance for a facet with vertex colours, which replace the colour and TexFunc.
  Appearance under_vertex_colours(Appearance appearance);
  // Returns the appearance of the sphere that shows a light.
  Appearance light_body(Rgb colour) { return {colour, number_of({.is_light = true})}; }
  // Returns the appearance, clipped by a range of Scene::clips.
  Appearance clipped(Appearance appearance, std::uint32_t first_clip, std::uint32_t clips);

  // Returns the materials, indexed by Appearance::material. The settings must have been applied.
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
    ProjectionNumber projection = kNoProjection;
    std::uint32_t first_clip = 0;
    std::uint32_t clips = 0;

    auto operator<=>(const TextureParams&) const = default;
  };

  // Reserves the name and returns its entry. Warns and returns null if the name is taken.
  Appearance* claim(SourceSpan name);
  // A body is a texture's text from Ambient on. Only a plain one, with TexFunc 0, is cached:
  // another may name a file, which depends on the folder, or be the start of a longer body.
  Appearance read_body(TachyonWords& words);
  Appearance parse_body(TachyonWords& words, bool& is_plain);
  Appearance named(SourceSpan name);
  ProjectionNumber projection_number(const ProjectedTexture& texture, SourceSpan text);
  std::uint32_t number_of(const TextureParams& texture);
  Material material_of(const TextureParams& texture) const;

  ReadContext& context_;
  TachyonImages& images_;
  std::vector<TextureParams> texture_params_;
  std::map<TextureParams, std::uint32_t> numbers_;
  std::map<std::string_view, Appearance> named_;
  // The key is a name in lower case. The value is null if several names share it.
  std::map<std::string, const Appearance*> named_in_any_case_;
  // The key is an image's number, and the text of a TexFunc that uses it.
  std::map<std::pair<TextureNumber, std::string_view>, ProjectionNumber> projections_;
  // This caches the last few bodies, since a molecule's file repeats them for every atom.
  std::vector<std::pair<SourceSpan, Appearance>> recent_;
};

}  // namespace mpitrace
