#include "master/formats/tachyon/stagecraft.h"

#include <limits>

#include "master/limits.h"

namespace mpitrace {
namespace {

constexpr int kAnyCount = std::numeric_limits<int>::max();

// Returns the number of the keyword that comes next.
std::size_t one_of(TachyonWords& words, std::string_view what,
                   std::initializer_list<const char*> keywords) {
  const auto* const found =
      std::ranges::find_if(keywords, [&](const char* keyword) { return words.accept(keyword); });
  if (found == keywords.end())
    throw_expected(words.tokens().peek(), what, "one of " + joined(keywords, ", "));
  return found - keywords.begin();
}

}  // namespace

TachyonStagecraft::TachyonStagecraft(Reading& reading, TachyonTextures& textures)
    : reading_(reading), rules_(reading.settings.rules), textures_(textures) {
  reading.settings.resolution = {512, 512};
  rules_.ambient = Rgb::grey(1);
  rules_.highlights = Highlights::kBlinn;
  rules_.dims_highlights = Toggle::kOff;
  rules_.sides_by_winding = Toggle::kOn;
  rules_.background_beyond_depth = Toggle::kOn;
}

void TachyonStagecraft::resolution(TachyonWords& words, Place place) {
  reading_.resolution_place = place;
  reading_.settings.resolution = {words.whole("the width", 1, kAnyCount),
                                  words.whole("the height", 1, kAnyCount)};
}

void TachyonStagecraft::camera(TachyonWords& words, Place place) {
  camera_place_ = place;
  view_ = TachyonView(words, place, reading_);
}

void TachyonStagecraft::shader_mode(TachyonWords& words, Place /*place*/) {
  shader_ =
      static_cast<Shader>(one_of(words, "the shader mode", {"Full", "Medium", "Low", "Lowest"}));
  while (!words.accept("End_Shader_Mode")) read_shader_option(words);
}

void TachyonStagecraft::read_shader_option(TachyonWords& words) {
  Settings& settings = reading_.settings;
  if (words.accept("Trans_VMD")) {
    settings.conventions.transparency = Transparency::kVmd;
  } else if (words.accept("Trans_Raster3D")) {
    settings.conventions.transparency = Transparency::kRaster3d;
  } else if (words.accept("Trans_Orig")) {
    settings.conventions.transparency = Transparency::kPlain;
  } else if (words.accept("Trans_Max_Surfaces")) {
    rules_.most_sheer_surfaces = words.whole("Trans_Max_Surfaces", 0, kAnyCount);
  } else if (words.accept("Fog_VMD")) {
    rules_.fog.planar = Toggle::kOn;
  } else if (words.accept("Shadow_Filter_On")) {
    settings.conventions.shadow_filter = Toggle::kOn;
  } else if (words.accept("Shadow_Filter_Off")) {
    settings.conventions.shadow_filter = Toggle::kOff;
  } else if (words.accept("Ambient_Occlusion")) {
    if (words.accept("MaxDist")) rules_.occlusion.reach = std::abs(words.share("MaxDist"));
    rules_.occlusion.sky = words.colour_after("Ambient_Color");
    settings.conventions.light_scale = words.share_after("Rescale_Direct");
    words.expect("Samples");
    rules_.occlusion.rays = words.whole("Samples", 0, kMaxRaysOfASample);
    settings.counts_occlusion_rays = true;
  } else {
    throw_expected(words.tokens().peek(), "the next word", "a shader option, or End_Shader_Mode");
  }
}

void TachyonStagecraft::sky_light(TachyonWords& words, Place /*place*/) {
  words.expect("NumSamples");
  rules_.occlusion.rays = words.whole("NumSamples", 0, kMaxRaysOfASample);
  reading_.settings.counts_occlusion_rays = true;
  rules_.occlusion.sky = words.colour_after("Color");
}

void TachyonStagecraft::add_lamp(TachyonWords& words, Light light, double radius, Place place) {
  if (words.accept("Attenuation")) {
    light.falloff = {words.number_after("Constant"), words.number_after("Linear"),
                     words.number_after("Quadratic")};
    if (light.falloff == Vec3{} || min(light.falloff, {}) != Vec3{})
      throw SyntaxError(place, "the attenuation's terms must not be negative, or all 0");
  }
  light.colour = light.highlight = words.colour_after("Color");
  reading_.builder.add_light(light, place);
  if (radius == 0) return;
  SceneBuilder& builder = reading_.builder;
  builder.provenance.lamps.push_back(builder.scene.paints.size());
  builder.add_sphere(light.position, std::abs(radius), {textures_.light_body(light.colour), place});
}

void TachyonStagecraft::point_light(TachyonWords& words, Place place) {
  const Vec3 position = words.vector_after("Center");
  add_lamp(words, Light::point(position, {}), words.number_after("Rad"), place);
}

void TachyonStagecraft::spot_light(TachyonWords& words, Place place) {
  const Vec3 position = words.vector_after("Center");
  const double radius = words.number_after("Rad");
  const Vec3 axis = words.direction_after("Direction");
  const double start = radians(words.number_after("Falloff_Start"));
  const double end = radians(words.number_after("Falloff_End"));
  Light light = Light::spot(position, axis, std::max(end, 0.0), {});
  light.soft_edge = std::max(end - start, 0.0);
  add_lamp(words, light, radius, place);
}

void TachyonStagecraft::directional_light(TachyonWords& words, Place place) {
  const Vec3 toward = -words.direction_after("Direction");
  reading_.builder.add_light(Light::directional(toward, words.colour_after("Color")), place);
}

void TachyonStagecraft::background(TachyonWords& words, Place /*place*/) {
  const Rgb colour = to_rgb(words.vector("the background's colour"));
  if (rules_.background.kind == Background::Kind::kPlain) rules_.background.colour = colour;
}

void TachyonStagecraft::gradient(TachyonWords& words, Place place) {
  Background& background = rules_.background;
  const bool by_direction = one_of(words, "the gradient", {"Sky_Sphere", "Sky_Ortho_Plane"}) == 0;
  background.kind =
      by_direction ? Background::Kind::kGradientByDirection : Background::Kind::kGradientByOrigin;
  words.expect("UpDir");
  for (float& part : background.up) part = words.share("UpDir");
  background.top = words.share_after("TopVal");
  background.bottom = words.share_after("BottomVal");
  background.top_colour = words.colour_after("TopColor");
  background.colour = words.colour_after("BottomColor");
  if (background.top == background.bottom)
    throw SyntaxError(place, "TopVal and BottomVal must differ");
}

void TachyonStagecraft::fog(TachyonWords& words, Place place) {
  Fog& fog = rules_.fog;
  fog.kind = static_cast<Fog::Kind>(one_of(words, "the fog", {"Off", "Linear", "Exp", "Exp2"}));
  fog.start = words.share_after("Start");
  fog.end = words.share_after("End");
  fog.density = words.share_after("Density");
  fog.colour = words.colour_after("Color");
  if (fog.kind == Fog::Kind::kLinear && fog.start == fog.end)
    throw SyntaxError(place, "a linear fog's Start and End must differ");
}

void TachyonStagecraft::finish(Place start) {
  Occlusion& occlusion = rules_.occlusion;
  if (shader_ != Shader::kFull || occlusion.rays == 0 || occlusion.sky == Rgb{}) occlusion = {};
  if (shader_ == Shader::kMedium) rules_.shadows = Toggle::kOff;
  if (shader_ >= Shader::kLow) rules_.renderer = Renderer::kFlat;
  reading_.settle();

  Scene& scene = reading_.builder.scene;
  scene.materials = textures_.resolve();
  for (Light& light : scene.lights)
    light.colour = light.colour * reading_.settings.conventions.light_scale;
  const Fog& fog = rules_.fog;
  const bool hides_background = fog.kind == Fog::Kind::kLinear
                                    ? fog.end > fog.start
                                    : fog.kind != Fog::Kind::kNone && fog.density > 0;
  if (hides_background && fog.planar == Toggle::kOff && shader_ < Shader::kLow)
    rules_.background = {fog.colour};
  if (shader_ == Shader::kLowest) {
    rules_.background = {};
    scene.blends.clear();
    for (Paint& paint : scene.paints) paint.colour = Rgb::grey(1);
  }
  if (view_)
    reading_.builder.add_camera(view_->camera(reading_.settings.resolution), camera_place_);
  if (camera_place_.empty() && !reading_.diagnostics.is_full())
    reading_.diagnostics.error(start, "the scene has no Camera");
}

}  // namespace mpitrace
