#include "common/formats/tachyon/textures.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/formats/text/numbers.h"

namespace mpitrace {

void TachyonTextures::define(TachyonWords& words) {
  const SourceSpan name = words.next();
  if (name.empty()) throw_expected(name, "the texture's name", "a word");
  // The name is reserved first, so that an error in the body is not repeated at each use.
  Named* const entry = claim(name);
  assign(entry, read_body(words));
}

void TachyonTextures::alias(TachyonWords& words) {
  const SourceSpan name = words.next();
  const Appearance appearance = named(words.next());
  assign(claim(name), appearance);
}

TachyonTextures::Named* TachyonTextures::claim(SourceSpan name) {
  const Named unassigned{{{}, number_of({})}, {}};
  if (named_.contains(name)) {
    context_.diagnostics.warn(name, "this name is taken; as in Tachyon, its first texture stays");
    return nullptr;
  }
  Named& entry = named_[spellings_.emplace_back(name)] = unassigned;
  const auto [alike, is_first] = named_in_any_case_.try_emplace(lower_case(name), &entry);
  if (!is_first) alike->second = nullptr;
  return &entry;
}

void TachyonTextures::assign(Named* entry, Appearance appearance) {
  if (entry != nullptr) *entry = {appearance, texture_params_[appearance.material]};
}

const TachyonTextures::Named* TachyonTextures::find(SourceSpan name) const {
  if (const auto found = named_.find(name); found != named_.end()) return &found->second;
  // A name may differ in case from its definition, if only one definition then matches.
  const auto alike = named_in_any_case_.find(lower_case(name));
  return alike == named_in_any_case_.end() ? nullptr : alike->second;
}

Appearance TachyonTextures::named(SourceSpan name) {
  if (const Named* const found = names_->find(name)) {
    if (names_ == this) return found->appearance;
    const auto [own, is_new] = own_numbers_.try_emplace(found->appearance.material);
    if (is_new) own->second = number_of(found->texture);
    return {found->appearance.colour, own->second};
  }
  if (name.empty() || to_number(name))
    throw_expected(name, "the texture", "Texture, or a name from TexDef");
  return fallback(name, fmt::format("no texture {} is defined", in_quotes(name)));
}

Appearance TachyonTextures::fallback(SourceSpan place, std::string_view cause) {
  context_.diagnostics.warn(place, fmt::format("{}; as in Tachyon, matt white is used", cause));
  return {Rgb::grey(1), number_of({.ambient = 0.1F, .diffuse = 0.9F})};
}

Appearance TachyonTextures::under_vertex_colours(Appearance appearance) {
  TextureParams texture = texture_params_[appearance.material];
  if (std::exchange(texture.projection, kNoProjection) != kNoProjection)
    appearance.material = number_of(texture);
  return {Rgb::grey(1), appearance.material};
}

Appearance TachyonTextures::read(TachyonWords& words) {
  if (words.accept("Texture")) return read_body(words);
  const SourceSpan word = words.next();
  if (!equal_ignoring_case(word, "Ambient")) return named(word);
  if (words.peek().empty()) context_.refuse_in_piece(word);
  if (!looks_numeric(words.peek())) return named(word);
  words.return_to(word);
  return read_body(words);
}

Appearance TachyonTextures::read_body(TachyonWords& words) {
  Head& head = read_head(words);
  Rgb colour = head.has_colour ? to_rgb(words.vector("Color")) : Rgb::grey(1);
  if (head.has_colour && !words.current_piece().take_verbatim(" TexFunc 0")) {
    const TextureFunction function = read_texture_function(words, images_, context_);
    if (function.replaces_colour) colour = Rgb::grey(1);
    if (function.projected) {
      TextureParams texture = head.texture;
      texture.projection = projection_number(*function.projected);
      return {colour, number_of(texture)};
    }
  }
  if (!head.number) head.number = number_of(head.texture);
  return {colour, *head.number};
}

TachyonTextures::Head& TachyonTextures::read_head(TachyonWords& words) {
  constexpr std::size_t kMaxRecent = 16;
  constexpr std::ptrdiff_t kLongestHead = 1000;
  for (Head& head : recent_) {
    if (!head.text.empty() && words.current_piece().take_verbatim(head.text)) return head;
  }
  const SourceSpan start = words.here();
  Head head;
  TextureParams& texture = head.texture;
  texture.ambient = words.float_after("Ambient");
  texture.diffuse = words.float_after("Diffuse");
  texture.specular = words.float_after("Specular");
  texture.opacity = words.float_after("Opacity");
  if (words.accept("TransMode")) {
    words.expect("R3D");
    texture.is_raster3d = true;
  }
  if (words.accept("Outline")) {
    texture.outline = words.float_number("Outline");
    texture.outline_width = words.float_after("Outline_Width");
  }
  if (words.accept("Phong")) {
    texture.is_metal = words.accept("Metal");
    if (!texture.is_metal) words.expect("Plastic");
    texture.phong = words.float_number("Phong");
    texture.phong_size = words.float_after("Phong_size");
  }
  head.has_colour = !words.accept("VCST");
  if (head.has_colour) words.expect("Color");
  if (words.is_in_current_piece(start) && words.here().data() - start.data() < kLongestHead)
    head.text.assign(start.data(), words.here().data());
  if (recent_.size() == kMaxRecent) recent_.pop_back();
  return recent_.emplace_front(std::move(head));
}

ProjectionNumber TachyonTextures::projection_number(const ProjectedTexture& texture) {
  std::vector<ProjectedTexture>& all = context_.builder.scene.projected_textures;
  const auto [entry, is_new] =
      projections_.try_emplace({std::bit_cast<std::array<double, 12>>(texture.mapping.map),
                                texture.mapping.wrap, texture.scale, texture.offset, texture.image},
                               all.size());
  if (is_new) all.push_back(texture);
  return entry->second;
}

std::uint32_t TachyonTextures::number_of(const TextureParams& texture) {
  const auto [entry, is_new] = numbers_.try_emplace(texture, texture_params_.size());
  if (is_new) texture_params_.push_back(texture);
  return entry->second;
}

std::vector<std::uint32_t> TachyonTextures::merge(const TachyonTextures& piece) {
  std::vector<std::uint32_t> numbers;
  for (const TextureParams& texture : piece.texture_params_) numbers.push_back(number_of(texture));
  return numbers;
}

Appearance TachyonTextures::clipped(Appearance appearance, std::uint32_t first_clip,
                                    std::uint32_t clips) {
  TextureParams texture = texture_params_[appearance.material];
  texture.first_clip = first_clip;
  texture.clips = clips;
  return {appearance.colour, number_of(texture)};
}

Material TachyonTextures::material_of(const TextureParams& texture) const {
  if (texture.is_light)
    return {.ambient = 0,
            .diffuse = 0,
            .emit = 1,
            .shadow_transmittance = Rgb::grey(1),
            .fogged = Toggle::kOff};
  // Tachyon treats a coefficient below this threshold as zero.
  const auto effective = [](float term) { return term > 1e-3F ? term : 0; };
  const Settings& settings = context_.settings;
  Material material{.ambient = texture.ambient,
                    .diffuse = texture.diffuse,
                    .shininess = std::max(texture.phong_size, 0.0F),
                    .reflect = effective(texture.specular)};
  material.specular = Rgb::grey(effective(texture.phong) * settings.conventions.light_scale);
  ExtendedMaterial& extended = material.extended;
  if (texture.is_metal && material.specular != Rgb{}) extended.metal = Metal::kHighlights;
  if (texture.outline > 0) {
    extended.outline = texture.outline;
    extended.outline_power = std::max(1 - texture.outline_width, 0.0F) * 32;
  }
  extended.projection = texture.projection;
  extended.first_clip = texture.first_clip;
  extended.clips = texture.clips;
  if (texture.opacity >= 0.99999F) return material;

  const auto toggle = [](bool on) { return on ? Toggle::kOn : Toggle::kOff; };
  extended.opacity = std::max(texture.opacity, 0.0F);
  const Transparency mode = settings.conventions.transparency;
  extended.fades = toggle(includes(mode, Transparency::kVmd));
  extended.opaque_at_rim = toggle(texture.is_raster3d || includes(mode, Transparency::kRaster3d));
  material.shadow_transmittance =
      Rgb::grey(settings.conventions.shadow_filter == Toggle::kOn ? 1 - extended.opacity : 1);
  return material;
}

std::vector<Material> TachyonTextures::resolve() const {
  std::vector<Material> materials;
  for (const TextureParams& texture : texture_params_) materials.push_back(material_of(texture));
  return materials;
}

}  // namespace mpitrace
