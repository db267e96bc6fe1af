#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "common/formats/tachyon/texture_functions.h"

namespace mpitrace {

// The textures of a .dat file, which are Tachyon's materials. Textures that differ only in colour
// share one Material.
class TachyonTextures {
 public:
  TachyonTextures(ReadContext& context, TachyonImages& images)
      : context_(context), images_(images) {}
  // These are the textures of a ScenePiece. They look up names in `whole`, which meanwhile may
  // merge other pieces, but do nothing else.
  TachyonTextures(ReadContext& context, const TachyonTextures& whole)
      : context_(context), images_(whole.images_), names_(&whole) {}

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

  // Takes over the materials of a ScenePiece, and returns the new number of each.
  std::vector<std::uint32_t> merge(const TachyonTextures& piece);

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

  struct Named {
    Appearance appearance;
    TextureParams texture;
  };

  // A body is a texture's text from Ambient on, and its head ends with the keyword Color or VCST.
  struct Head {
    std::string text;
    TextureParams texture;
    // VCST stands in place of the colour when the vertices have their own.
    bool has_colour = false;
    // This is the number of `texture`, once a shape has used it.
    std::optional<std::uint32_t> number;
  };

  // Reserves the name and returns its entry. Warns and returns null if the name is taken.
  Named* claim(SourceSpan name);
  void assign(Named* entry, Appearance appearance);
  Appearance read_body(TachyonWords& words);
  Head& read_head(TachyonWords& words);
  // Returns null if there is no such name.
  const Named* find(SourceSpan name) const;
  Appearance named(SourceSpan name);
  ProjectionNumber projection_number(const ProjectedTexture& texture);
  std::uint32_t number_of(const TextureParams& texture);
  Material material_of(const TextureParams& texture) const;

  ReadContext& context_;
  TachyonImages& images_;
  std::vector<TextureParams> texture_params_;
  std::map<TextureParams, std::uint32_t> numbers_;
  // This object holds the names that are in force.
  const TachyonTextures* names_ = this;
  // These own the text of the keys of `named_`.
  std::deque<std::string> spellings_;
  std::unordered_map<std::string_view, Named> named_;
  // The key is a name in lower case. The value is null if several names share it.
  std::map<std::string, const Named*> named_in_any_case_;
  // In a piece, this gives the piece's number for that of a named texture.
  std::unordered_map<std::uint32_t, std::uint32_t> own_numbers_;
  // The key has the members of a ProjectedTexture from which the others follow.
  std::map<std::tuple<std::array<double, 12>, UvMapping::Wrap, std::array<float, 3>,
                      std::array<float, 3>, TextureNumber>,
           ProjectionNumber>
      projections_;
  // This caches the last few heads, the latest first, since an export repeats them for every atom.
  std::deque<Head> recent_;
};

}  // namespace mpitrace
