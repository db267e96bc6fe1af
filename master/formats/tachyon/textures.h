#pragma once

#include <map>
#include <vector>

#include "master/formats/reading.h"
#include "master/formats/tachyon/words.h"

namespace mpitrace {

// The textures of a .dat file. Those that differ only in colour share one material.
class TachyonTextures {
 public:
  explicit TachyonTextures(Reading& reading) : reading_(reading) {}

  // TexDef and TexAlias.
  void define(TachyonWords& words);
  void alias(TachyonWords& words);

  // A texture in full, or by its name.
  Paint read(TachyonWords& words);
  // For a light's own sphere.
  Paint light_body(Rgb colour) { return {colour, number_of({.is_light = true})}; }
  // The same, cut by a run of Scene::clips.
  Paint clipped(Paint paint, std::uint32_t first_clip, std::uint32_t clips);

  // By the numbers in the paints. The settings must be settled.
  std::vector<Material> resolve() const;

 private:
  struct Look {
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

    auto operator<=>(const Look&) const = default;
  };

  // Null if the name is taken.
  Paint* claim(Place name);
  Paint read_body(TachyonWords& words);
  Paint understand_body(TachyonWords& words, bool& is_plain);
  void pass_function(TachyonWords& words, Place place, int function);
  Paint named(Place name) const;
  std::uint32_t number_of(const Look& look);
  Material material_of(const Look& look) const;

  Reading& reading_;
  std::vector<Look> looks_;
  std::map<Look, std::uint32_t> numbers_;
  std::map<std::string_view, Paint> named_;
  // The last few bodies as typed, since exports repeat them for every atom.
  std::vector<std::pair<Place, Paint>> recent_;
};

}  // namespace mpitrace
