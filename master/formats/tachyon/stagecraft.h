#pragma once

#include <optional>

#include "master/formats/tachyon/textures.h"
#include "master/formats/tachyon/view.h"

namespace mpitrace {

// Reads what is no shape in a .dat file. Each part starts after its keyword, at `place`.
class TachyonStagecraft {
 public:
  TachyonStagecraft(Reading& reading, TachyonTextures& textures);

  void resolution(TachyonWords& words, Place place);
  void camera(TachyonWords& words, Place place);
  void shader_mode(TachyonWords& words, Place place);
  void sky_light(TachyonWords& words, Place place);
  void point_light(TachyonWords& words, Place place);
  void spot_light(TachyonWords& words, Place place);
  void directional_light(TachyonWords& words, Place place);
  void background(TachyonWords& words, Place place);
  void gradient(TachyonWords& words, Place place);
  void fog(TachyonWords& words, Place place);

  // Settles the settings, and makes the camera and the materials. What the scene lacks is reported
  // at `start`.
  void finish(Place start);

 private:
  enum class Shader : std::uint8_t { kFull, kMedium, kLow, kLowest };

  void read_shader_option(TachyonWords& words);
  // Reads a light from its attenuation on.
  void add_lamp(TachyonWords& words, Light light, double radius, Place place);

  Reading& reading_;
  TraceRules& rules_;
  TachyonTextures& textures_;
  std::optional<TachyonView> view_;
  Place camera_place_;
  Shader shader_ = Shader::kFull;
};

}  // namespace mpitrace
