#include "master/formats/tachyon/textures.h"

#include <algorithm>

namespace mpitrace {

void TachyonTextures::define(TachyonWords& words) {
  const Place name = words.tokens().next();
  if (name.empty()) throw_expected(name, "the texture's name", "a word");
  // It is named at once, so that a fault in its body is the only message.
  Paint* const entry = claim(name);
  const Paint paint = read_body(words);
  if (entry != nullptr) *entry = paint;
}

void TachyonTextures::alias(TachyonWords& words) {
  const Place name = words.tokens().next();
  const Paint paint = named(words.tokens().next());
  if (Paint* const entry = claim(name)) *entry = paint;
}

Paint* TachyonTextures::claim(Place name) {
  const auto [entry, is_new] = named_.try_emplace(name, Paint{{}, number_of({})});
  if (is_new) return &entry->second;
  reading_.diagnostics.warn(name, "this name is taken; as in Tachyon, its first texture stays");
  return nullptr;
}

Paint TachyonTextures::named(Place name) const {
  if (name.empty()) throw_expected(name, "the texture", "Texture, or a name from TexDef");
  auto found = named_.find(name);
  if (found == named_.end()) {
    const auto is_alike = [&](const auto& entry) { return equal_ignoring_case(entry.first, name); };
    if (std::ranges::count_if(named_, is_alike) != 1)
      throw SyntaxError(name, fmt::format("no texture {} is defined", in_quotes(name)));
    found = std::ranges::find_if(named_, is_alike);
  }
  return found->second;
}

Paint TachyonTextures::read(TachyonWords& words) {
  const Place word = words.tokens().next();
  if (equal_ignoring_case(word, "Texture")) return read_body(words);
  if (!equal_ignoring_case(word, "Ambient") || !looks_numeric(words.tokens().peek()))
    return named(word);
  words.tokens().return_to(word);
  return read_body(words);
}

Paint TachyonTextures::read_body(TachyonWords& words) {
  constexpr std::size_t kMostRecent = 16;
  Tokenizer& tokens = words.tokens();
  for (const auto& [text, paint] : recent_) {
    if (tokens.take_verbatim(text)) return paint;
  }
  const Place start = tokens.here();
  bool is_plain = true;
  const Paint paint = understand_body(words, is_plain);
  if (recent_.size() == kMostRecent) recent_.pop_back();
  if (is_plain) recent_.insert(recent_.begin(), {Place(start.data(), tokens.here().data()), paint});
  return paint;
}

Paint TachyonTextures::understand_body(TachyonWords& words, bool& is_plain) {
  Look look;
  look.ambient = words.share_after("Ambient");
  look.diffuse = words.share_after("Diffuse");
  look.specular = words.share_after("Specular");
  look.opacity = words.share_after("Opacity");
  if (words.accept("TransMode")) {
    words.expect("R3D");
    look.is_raster3d = true;
  }
  if (words.accept("Outline")) {
    look.outline = words.share("Outline");
    look.outline_width = words.share_after("Outline_Width");
  }
  if (words.accept("Phong")) {
    look.is_metal = words.accept("Metal");
    if (!look.is_metal) words.expect("Plastic");
    look.phong = words.share("Phong");
    look.phong_size = words.share_after("Phong_size");
  }
  if (words.accept("VCST")) return {Rgb::grey(1), number_of(look)};
  const Rgb colour = words.colour_after("Color");
  const Place place = words.tokens().peek();
  words.expect("TexFunc");
  const int function = words.whole("TexFunc", 0, 10);
  is_plain = function == 0;
  if (!is_plain) pass_function(words, place, function);
  return {colour, number_of(look)};
}

void TachyonTextures::pass_function(TachyonWords& words, Place place, int function) {
  constexpr int kFirstImageMap = 7;
  constexpr int kVolumeMap = 10;
  const char* const kind = function < kFirstImageMap ? "a procedural texture"
                           : function < kVolumeMap   ? "an image map"
                                                     : "a volume texture";
  reading_.meet_unsupported(place, fmt::format("TexFunc {}, {},", function, kind),
                            "its plain colour is used");
  if (function >= kFirstImageMap) words.tokens().next();
  for (const char* keyword : {"Center", "Rotate", "Scale", "Uaxis", "Vaxis", "Waxis"}) {
    if (words.accept(keyword)) words.vector(keyword);
  }
}

std::uint32_t TachyonTextures::number_of(const Look& look) {
  const auto [entry, is_new] = numbers_.try_emplace(look, looks_.size());
  if (is_new) looks_.push_back(look);
  return entry->second;
}

Paint TachyonTextures::clipped(Paint paint, std::uint32_t first_clip, std::uint32_t clips) {
  Look look = looks_[paint.material];
  look.first_clip = first_clip;
  look.clips = clips;
  return {paint.colour, number_of(look)};
}

Material TachyonTextures::material_of(const Look& look) const {
  if (look.is_light)
    return {.ambient = 0, .diffuse = 0, .emit = 1, .passes = Rgb::grey(1), .fogged = Toggle::kOff};
  // Tachyon takes a term under this for none.
  const auto effective = [](float term) { return term > 1e-3F ? term : 0; };
  const Settings& settings = reading_.settings;
  Material material{.ambient = look.ambient,
                    .diffuse = look.diffuse,
                    .shininess = std::max(look.phong_size, 0.0F),
                    .reflect = effective(look.specular)};
  material.specular = Rgb::grey(effective(look.phong) * settings.conventions.light_scale);
  Finish& finish = material.finish;
  if (look.is_metal && material.specular != Rgb{}) finish.metal = Metal::kHighlights;
  if (look.outline > 0) {
    finish.outline = look.outline;
    finish.outline_power = std::max(1 - look.outline_width, 0.0F) * 32;
  }
  finish.first_clip = look.first_clip;
  finish.clips = look.clips;
  if (look.opacity >= 0.99999F) return material;

  const auto toggle = [](bool on) { return on ? Toggle::kOn : Toggle::kOff; };
  finish.opacity = std::max(look.opacity, 0.0F);
  finish.fades = toggle(settings.conventions.transparency == Transparency::kVmd);
  finish.opaque_at_rim =
      toggle(look.is_raster3d || settings.conventions.transparency == Transparency::kRaster3d);
  material.passes =
      Rgb::grey(settings.conventions.shadow_filter == Toggle::kOn ? 1 - finish.opacity : 1);
  return material;
}

std::vector<Material> TachyonTextures::resolve() const {
  std::vector<Material> materials;
  for (const Look& look : looks_) materials.push_back(material_of(look));
  return materials;
}

}  // namespace mpitrace
