#pragma once

#include <optional>

#include "common/formats/tachyon/camera.h"
#include "common/formats/tachyon/textures.h"

namespace mpitrace {

// Reads a .dat file's statements about the picture, its camera and its lights. Each method starts
// after the statement's keyword, which is at `place`.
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

  // Applies the settings, and makes the camera and materials. Reports a missing camera at `start`.
  void finish(SourceSpan start);

 private:
  void read_shader_option(TachyonWords& words);
  void apply_settings();
  void apply_cheap_shaders();
  void apply_normal_fixup();
  // Reads a light's attenuation and colour, and adds the light. Unless `radius` is 0, it also adds
  // a visible sphere.
  void add_light_with_body(TachyonWords& words, Light light, double radius, SourceSpan place);

  ReadContext& context_;
  RenderParams& params_;
  TachyonTextures& textures_;
  std::optional<TachyonCamera> camera_;
  SourceSpan camera_place_;
  ShaderMode shader_ = ShaderMode::kFull;
};

}  // namespace mpitrace
