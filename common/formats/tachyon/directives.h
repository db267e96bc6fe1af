#pragma once

#include <optional>

#include "common/formats/tachyon/camera.h"
#include "common/formats/tachyon/textures.h"

namespace mpitrace {

// Reads what is no shape in a .dat file. Each part starts after its keyword, at `place`.
class TachyonDirectives {
 public:
  TachyonDirectives(ReadContext& context, TachyonTextures& textures);

  void resolution(TachyonWords& words, SourceSpan place);
  void camera(TachyonWords& words, SourceSpan place);
  void shader_mode(TachyonWords& words, SourceSpan place);
  void sky_light(TachyonWords& words, SourceSpan place);
  void point_light(TachyonWords& words, SourceSpan place);
  void spot_light(TachyonWords& words, SourceSpan place);
  void directional_light(TachyonWords& words, SourceSpan place);
  void background(TachyonWords& words, SourceSpan place);
  void gradient(TachyonWords& words, SourceSpan place);
  void fog(TachyonWords& words, SourceSpan place);

  // Settles the settings, and makes the camera and the materials. What the scene lacks is reported
  // at `start`.
  void finish(SourceSpan start);

 private:
  enum class Shader : std::uint8_t { kFull, kMedium, kLow, kLowest };

  void read_shader_option(TachyonWords& words);
  // Reads a light from its attenuation on.
  void add_light_with_body(TachyonWords& words, Light light, double radius, SourceSpan place);

  ReadContext& context_;
  RenderParams& params_;
  TachyonTextures& textures_;
  std::optional<TachyonCamera> view_;
  SourceSpan camera_place_;
  Shader shader_ = Shader::kFull;
};

}  // namespace mpitrace
