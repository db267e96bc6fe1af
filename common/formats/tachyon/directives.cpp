#include "common/formats/tachyon/directives.h"

#include <limits>
#include <utility>

#include "common/base/parallel_for.h"
#include "common/formats/limits.h"

namespace mpitrace {
namespace {

constexpr int kAnyCount = std::numeric_limits<int>::max();

// Consumes the next word, which must be one of `keywords`, and returns its index there.
std::size_t one_of(TachyonWords& words, std::string_view what,
                   std::initializer_list<const char*> keywords) {
  const auto* const found =
      std::ranges::find_if(keywords, [&](const char* keyword) { return words.accept(keyword); });
  if (found == keywords.end())
    throw_expected(words.peek(), what, "one of " + joined(keywords, ", "));
  return found - keywords.begin();
}

}  // namespace

TachyonDirectives::TachyonDirectives(ReadContext& context, TachyonTextures& textures)
    : context_(context), params_(context.settings.params), textures_(textures) {
  context.settings.resolution = {512, 512};
  // VMD's lights are fixed to its window. Tachyon leaves them behind on a camera file's path.
  if (context.options.camera_file.empty()) context.settings.lights = LightFrame::kCamera;
  params_.ambient = Rgb::grey(1);
  params_.highlights = Highlights::kBlinn;
  params_.dims_highlights = Toggle::kOff;
  params_.sides_by_winding = Toggle::kOn;
  params_.background_beyond_depth = Toggle::kOn;
}

void TachyonDirectives::resolution(TachyonWords& words, SourceSpan place) {
  context_.resolution_place = context_.sources.places.keep(place);
  context_.settings.resolution = {words.integer("the width", 1, kAnyCount),
                                  words.integer("the height", 1, kAnyCount)};
}

void TachyonDirectives::camera(TachyonWords& words, SourceSpan place) {
  camera_place_ = context_.sources.places.keep(place);
  camera_ = TachyonCamera(words, place, context_);
}

void TachyonDirectives::shader_mode(TachyonWords& words, SourceSpan /*place*/) {
  shader_ = static_cast<ShaderMode>(
      1 + one_of(words, "the shader mode", {"Full", "Medium", "Low", "Lowest"}));
  while (!words.accept("End_Shader_Mode")) read_shader_option(words);
}

void TachyonDirectives::read_shader_option(TachyonWords& words) {
  Settings& settings = context_.settings;
  Transparency& transparency = settings.conventions.transparency;
  Transparency& last = settings.conventions.last_transparency;
  if (words.accept("Trans_VMD")) {
    last = Transparency::kVmd;
    transparency = transparency | last;
  } else if (words.accept("Trans_Raster3D")) {
    last = Transparency::kRaster3d;
    transparency = transparency | last;
  } else if (words.accept("Trans_Orig")) {
    transparency = Transparency::kPlain;
  } else if (words.accept("Trans_Max_Surfaces")) {
    params_.max_translucent_surfaces = words.integer("Trans_Max_Surfaces", 0, kAnyCount);
  } else if (words.accept("Fog_VMD")) {
    params_.fog.planar = Toggle::kOn;
  } else if (words.accept("Shadow_Filter_On")) {
    settings.conventions.shadow_filter = Toggle::kOn;
  } else if (words.accept("Shadow_Filter_Off")) {
    settings.conventions.shadow_filter = Toggle::kOff;
  } else if (words.accept("Ambient_Occlusion")) {
    if (words.accept("MaxDist"))
      params_.occlusion.max_distance = std::abs(words.float_number("MaxDist"));
    params_.occlusion.sky = words.colour_after("Ambient_Color");
    settings.conventions.light_scale = words.float_after("Rescale_Direct");
    words.expect("Samples");
    params_.occlusion.rays = words.integer("Samples", 0, kMaxRaysPerSample);
    settings.occlusion_rays_given = true;
  } else {
    throw_expected(words.peek(), "the next word", "a shader option, or End_Shader_Mode");
  }
}

void TachyonDirectives::sky_light(TachyonWords& words, SourceSpan /*place*/) {
  words.expect("NumSamples");
  params_.occlusion.rays = words.integer("NumSamples", 0, kMaxRaysPerSample);
  context_.settings.occlusion_rays_given = true;
  params_.occlusion.sky = words.colour_after("Color");
}

void TachyonDirectives::add_light_with_body(TachyonWords& words, Light light, double radius,
                                            SourceSpan place) {
  if (words.accept("Attenuation")) {
    light.falloff = {words.number_after("Constant"), words.number_after("Linear"),
                     words.number_after("Quadratic")};
    if (light.falloff == Vec3{} || min(light.falloff, {}) != Vec3{})
      throw SyntaxError(place, "the attenuation's terms must not be negative, or all 0");
  }
  light.colour = light.highlight = words.colour_after("Color");
  context_.builder.add_light(light, place);
  if (radius == 0) return;
  SceneBuilder& builder = context_.builder;
  builder.source_map.light_bodies.push_back(builder.scene.count());
  builder.add_sphere(light.position, std::abs(radius), {textures_.light_body(light.colour), place});
}

void TachyonDirectives::point_light(TachyonWords& words, SourceSpan place) {
  const Vec3 position = words.vector_after("Center");
  add_light_with_body(words, Light::point(position, {}), words.number_after("Rad"), place);
}

void TachyonDirectives::spot_light(TachyonWords& words, SourceSpan place) {
  const Vec3 position = words.vector_after("Center");
  const double radius = words.number_after("Rad");
  const Vec3 axis = words.direction_after("Direction");
  // These angles bound the cone's soft edge. Light::falloff is the attenuation with distance.
  const double start = radians(words.number_after("Falloff_Start"));
  const double end = radians(words.number_after("Falloff_End"));
  Light light = Light::spot(position, axis, std::max(end, 0.0), {});
  light.soft_edge = std::max(end - start, 0.0);
  add_light_with_body(words, light, radius, place);
}

void TachyonDirectives::directional_light(TachyonWords& words, SourceSpan place) {
  // The file gives the direction in which the light travels.
  const Vec3 toward = -words.direction_after("Direction");
  context_.builder.add_light(Light::directional(toward, words.colour_after("Color")), place);
}

void TachyonDirectives::background(TachyonWords& words, SourceSpan /*place*/) {
  // A gradient wins over a plain colour, even if the gradient comes first.
  const Rgb colour = to_rgb(words.vector("the background's colour"));
  if (params_.background.kind == Background::Kind::kPlain) params_.background.colour = colour;
}

void TachyonDirectives::gradient(TachyonWords& words, SourceSpan place) {
  Background& background = params_.background;
  const bool by_direction = one_of(words, "the gradient", {"Sky_Sphere", "Sky_Ortho_Plane"}) == 0;
  background.kind =
      by_direction ? Background::Kind::kGradientByDirection : Background::Kind::kGradientByOrigin;
  words.expect("UpDir");
  for (float& part : background.up) part = words.float_number("UpDir");
  background.top = words.float_after("TopVal");
  background.bottom = words.float_after("BottomVal");
  background.top_colour = words.colour_after("TopColor");
  background.colour = words.colour_after("BottomColor");
  if (background.top == background.bottom)
    throw SyntaxError(place, "TopVal and BottomVal must differ");
}

void TachyonDirectives::fog(TachyonWords& words, SourceSpan place) {
  Fog& fog = params_.fog;
  fog.kind = static_cast<Fog::Kind>(one_of(words, "the fog", {"Off", "Linear", "Exp", "Exp2"}));
  fog.start = words.float_after("Start");
  fog.end = words.float_after("End");
  fog.density = words.float_after("Density");
  fog.colour = words.colour_after("Color");
  if (fog.kind == Fog::Kind::kLinear && fog.start == fog.end)
    throw SyntaxError(place, "a linear fog's Start and End must differ");
}

// The shader mode becomes settings before the flags are applied, so that a flag can override it.
void TachyonDirectives::apply_settings() {
  if (const ShaderMode asked = settings_of(context_.options.flags).conventions.shader_mode;
      asked != ShaderMode::kAuto)
    shader_ = asked;
  Occlusion& occlusion = params_.occlusion;
  if (shader_ != ShaderMode::kFull || occlusion.rays == 0 || occlusion.sky == Rgb{}) occlusion = {};
  if (shader_ == ShaderMode::kMedium) params_.shadows = Toggle::kOff;
  if (shader_ >= ShaderMode::kLow) params_.renderer = Renderer::kFlat;
  context_.apply_settings();
  // Only Tachyon's full shader has a sky light, whatever its flags ask for.
  if (context_.options.as_tachyon && params_.shadows == Toggle::kOff) occlusion = {};
}

void TachyonDirectives::apply_cheap_shaders() {
  if (shader_ < ShaderMode::kLow) return;
  Scene& scene = context_.builder.scene;
  // The low shader reads only an image's coarsest level.
  for (ProjectedTexture& texture : scene.projected_textures)
    texture.blur_rate = std::numeric_limits<float>::max();
  if (shader_ == ShaderMode::kLow) return;
  // The lowest shader shows white silhouettes on black.
  params_.background = {};
  for (ShapeBlock& block : scene.blocks) {
    block.indexed.colours.clear();
    for (Appearance& appearance : block.palette) appearance.colour = Rgb::grey(1);
  }
  for (Material& material : scene.materials) material.extended.projection = kNoProjection;
}

void TachyonDirectives::apply_normal_fixup() {
  const NormalFixup fixup = context_.settings.conventions.normal_fixup;
  if (fixup == NormalFixup::kGuess) params_.sides_by_winding = Toggle::kOff;
  if (fixup != NormalFixup::kFlip) return;
  std::vector<ShapeBlock>& blocks = context_.builder.scene.blocks;
  parallel_for(context_.options.threads, blocks.size(), 2, [&](std::size_t i) {
    for (CornerNormals& normals : blocks[i].indexed.normal_sets[0]) {
      for (PackedNormal& normal : normals) normal = PackedNormal::of(-normal.direction());
    }
  });
}

void TachyonDirectives::finish(SourceSpan start) {
  apply_settings();
  Scene& scene = context_.builder.scene;
  scene.materials = textures_.resolve();
  for (Light& light : scene.lights)
    light.colour = light.colour * context_.settings.conventions.light_scale;
  const Fog& fog = params_.fog;
  // The background is infinitely far away, so radial fog that thickens with distance replaces it.
  const bool hides_background = fog.kind == Fog::Kind::kLinear
                                    ? fog.end > fog.start
                                    : fog.kind != Fog::Kind::kNone && fog.density > 0;
  if (hides_background && fog.planar == Toggle::kOff && shader_ < ShaderMode::kLow)
    params_.background = {fog.colour};
  apply_cheap_shaders();
  apply_normal_fixup();
  if (camera_)
    context_.builder.add_camera(camera_->camera(context_.settings.resolution), camera_place_);
  // A camera with an error has a place, and has been reported already.
  if (camera_place_.empty() && !context_.diagnostics.is_full())
    context_.diagnostics.error(start, "the scene has no Camera");
}

}  // namespace mpitrace
