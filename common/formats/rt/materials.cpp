#include "common/formats/rt/materials.h"

#include <algorithm>

#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

enum class Takes : std::uint8_t { kNumber, kOneOrTwo, kColour, kTexture, kBump };

struct Key {
  std::string_view name;
  void (*apply)(Material&, Rgb);
  Takes takes = Takes::kNumber;
};

// Glass that uses `fresnel` or `tint` lets light through, whereas plain glass casts a full shadow.
void let_light_through(Material& material) {
  material.shadow_transmittance = material.extended.tint * std::min(material.transmit, 1.0F);
}

// These three remove the terms of a model's own material that a key replaces.
void drop_highlight_maps(Material& material) {
  for (const MapRole role : {kRoughnessMap, kSpecularMap, kShininessMap})
    material.extended.maps[role] = kNoMap;
}

void drop_metal(Material& material) {
  material.extended.metallic = 0;
  material.extended.maps[kMetallicMap] = kNoMap;
  material.extended.mirror_tint = Rgb::grey(1);
}

// An alpha that varies stays, since cut-outs are a part of the shape.
void drop_transparency(Material& material) {
  ExtendedMaterial& extended = material.extended;
  extended.opacity = 1;
  extended.fresnel = 0;
  extended.tint = Rgb::grey(1);
  extended.transmission = Transmission::kPlain;
  extended.maps[kTransmissionMap] = kNoMap;
  material.ior = 1;
  material.shadow_transmittance = {};
  if (!extended.has_patterned_shadow()) extended.alpha_mode = AlphaMode::kOpaque;
}

// The keys are applied in this order.
constexpr std::array<Key, MaterialPairs::kKeyCount> kKeys = {{
    {"diffuse", [](Material& to, Rgb value) { to.ambient = to.diffuse = value.r; }},
    {"specular",
     [](Material& to, Rgb value) {
       to.specular = Rgb::grey(value.r);
       drop_highlight_maps(to);
     }},
    {"shininess",
     [](Material& to, Rgb value) {
       to.shininess = value.r;
       drop_highlight_maps(to);
     }},
    {"reflect",
     [](Material& to, Rgb value) {
       to.reflect = value.r;
       drop_metal(to);
     }},
    {"transmit",
     [](Material& to, Rgb value) {
       drop_transparency(to);
       to.transmit = value.r;
       if (value.r == 0) return;
       drop_metal(to);
       // Rays must find their way out of glass.
       to.single_sided = Toggle::kOff;
     }},
    {"ior", [](Material& to, Rgb value) { to.ior = value.r; }},
    {"emit",
     [](Material& to, Rgb value) {
       to.emit = value.r;
       to.emission = {};
       to.extended.maps[kEmissionMap] = kNoMap;
     }},
    {"fresnel",
     [](Material& to, Rgb value) {
       to.extended.fresnel = std::min(value.r, 1.0F);
       if (value.r > 0) let_light_through(to);
     }},
    {"tint",
     [](Material& to, Rgb value) {
       to.extended.tint = value;
       let_light_through(to);
     },
     Takes::kColour},
    {"shadow",
     [](Material& to, Rgb value) {
       to.shadow_transmittance = to.extended.tint * (1 - std::min(value.r, 1.0F));
     }},
    {"metal",
     [](Material& to, Rgb value) {
       to.extended.metal = value.r > 0 ? Metal::kHighlightsAndMirror : Metal::kNone;
       drop_metal(to);
     }},
    {"checks",
     [](Material& to, Rgb value) {
       to.extended.checker = Toggle::kOn;
       to.extended.checker_colour = value;
     },
     Takes::kColour},
    {"texture",
     [](Material& to, Rgb value) {
       to.extended.maps[kColourMap] = static_cast<MapNumber>(value.r);
     },
     Takes::kTexture},
    {"bump",
     [](Material& to, Rgb value) { to.extended.maps[kBumpMap] = static_cast<MapNumber>(value.r); },
     Takes::kBump},
    {"relief", [](Material& to, Rgb value) { to.extended.bump_height = value.r; }},
    {"tiles",
     [](Material& to, Rgb value) {
       to.extended.uv_scale = {value.r, value.g};
     },
     Takes::kOneOrTwo},
}};

std::string_view form_of(const Key& key) {
  if (key.takes == Takes::kColour) return "a colour, such as 255,128,0";
  if (key.takes == Takes::kTexture || key.takes == Takes::kBump)
    return "a .png, .jpg, .exr, .tga, .bmp or .ppm file";
  return key.name == "ior" ? "a positive number, such as 1.5" : RtLine::kNumberForm;
}

// Returns nothing if the text is not of the kind that the key takes.
std::optional<Rgb> value_for(const Key& key, SourceSpan text, RtLine& line) {
  const auto number = [&](SourceSpan part) {
    return static_cast<float>(non_negative_field(part, key.name));
  };
  if (key.takes == Takes::kColour)
    return RtLine::could_be_colour(text) ? std::optional(RtLine::colour_of(text)) : std::nullopt;
  if (key.takes == Takes::kTexture || key.takes == Takes::kBump) {
    const auto image =
        line.map_in(text, key.takes == Takes::kBump ? ImageUse::kNumbers : ImageUse::kColours);
    return image ? std::optional(Rgb::grey(static_cast<float>(*image))) : std::nullopt;
  }
  const std::size_t comma = key.takes == Takes::kOneOrTwo ? text.find(',') : SourceSpan::npos;
  const SourceSpan first =
      comma == SourceSpan::npos ? text : text.substr(0, text.find_first_of(" \t,"));
  const SourceSpan second = comma == SourceSpan::npos ? text : trim_front(text.substr(comma + 1));
  if (!to_number(first) || !to_number(second) || (key.name == "ior" && number(first) == 0))
    return std::nullopt;
  return Rgb{number(first), number(second), 0};
}

bool is_pair(SourceSpan field) { return field.find('=') != SourceSpan::npos; }

}  // namespace

bool MaterialPairs::read(SourceSpan field, RtLine& line) {
  const Pair pair = pair_in(field).value_or(Pair{});
  if (pair.has_key("material") && !pair.value.empty()) {
    name = pair.value;
    return true;
  }
  const auto* const key =
      std::ranges::find_if(kKeys, [&](const Key& each) { return pair.has_key(each.name); });
  if (key == kKeys.end()) return false;
  if (const std::optional<Rgb> value = value_for(*key, pair.value, line)) {
    values[key - kKeys.begin()] = value;
  } else {
    line.ignore_value(field, key->name, form_of(*key));
  }
  return true;
}

void RtMaterials::define(RtLine& line) {
  const SourceSpan name = line.take();
  if (name.empty() || is_pair(name)) throw_expected(name, "the material's name", "a word");
  MaterialPairs pairs;
  while (!line.peek().empty()) {
    const SourceSpan field = line.take();
    if (!pairs.read(field, line)) line.ignore(field);
    if (!pairs.name.empty()) throw SyntaxError(field, "a material cannot name another");
  }
  const auto [entry, is_new] = named_.emplace(name, pairs);
  if (!is_new && entry->second != pairs) {
    throw SyntaxError(name,
                      fmt::format("material {} is already defined otherwise", in_quotes(name)));
  }
}

std::uint32_t RtMaterials::read_tail(RtLine& line) {
  const SourceSpan text = line.rest();
  Tail& tail = tails_[text.empty() ? 0 : std::hash<SourceSpan>()(text) % tails_.size()];
  if (tail.file == &line.file() && std::ranges::equal(tail.text, text) &&
      (!tail.has_warning || &tail == last_tail_)) {
    line.skip_rest();
  } else {
    bool has_extras = false;
    const std::uint32_t number = parse_appearance(line, Rgb{}, has_extras).material;
    if (has_extras) return number;
    tail = {std::string(text), number, &line.file(), line.has_ignored_value()};
  }
  last_tail_ = &tail;
  return tail.number;
}

Appearance RtMaterials::parse_appearance(RtLine& line, std::optional<Rgb> colour,
                                         bool& has_extras) {
  MaterialPairs pairs;
  bool has_pairs = false;
  std::vector<SourceSpan> extras;
  while (!line.peek().empty()) {
    const SourceSpan field = line.take();
    if (!colour && RtLine::could_be_colour(field)) {
      colour = RtLine::colour_of(field);
    } else if (pairs.read(field, line)) {
      has_pairs = true;
    } else {
      extras.push_back(field);
    }
  }
  if (!colour) {
    // The error points at the first field that was probably meant as the colour.
    auto blamed = std::ranges::find_if(
        extras, [](SourceSpan field) { return RtLine::is_list(field) && !is_pair(field); });
    if (blamed == extras.end()) blamed = std::ranges::find_if_not(extras, is_pair);
    colour = RtLine::colour_of(blamed == extras.end() ? line.peek() : *blamed);
  }
  has_extras = !extras.empty();
  if (has_extras) line.ignore(extras[0]);
  return {*colour, has_pairs ? number_of(pairs) : 0};
}

std::uint32_t RtMaterials::number_of(MaterialPairs pairs) {
  const auto next = numbers_.lower_bound(pairs);
  if (next != numbers_.end() && next->first == pairs) return next->second;
  pairs.name = places_.keep(pairs.name);
  return numbers_.emplace_hint(next, pairs, numbers_.size() + 1)->second;
}

std::vector<std::uint32_t> RtMaterials::merge(const RtMaterials& piece) {
  if (piece.last_tail_ != nullptr) last_tail_ = nullptr;
  std::vector<const MaterialPairs*> in_order(piece.numbers_.size());
  for (const auto& [pairs, number] : piece.numbers_) in_order[number - 1] = &pairs;
  std::vector<std::uint32_t> numbers = {0};
  for (const MaterialPairs* pairs : in_order) numbers.push_back(number_of(*pairs));
  return numbers;
}

Material RtMaterials::applied(const MaterialPairs& pairs, Material material) const {
  const auto named = named_.find(pairs.name);
  if (named == named_.end() && !pairs.name.empty()) {
    diagnostics_.warn(pairs.name, fmt::format("no material {} is defined, so the name is ignored",
                                              in_quotes(pairs.name)));
  }
  for (std::size_t i = 0; i < kKeys.size(); ++i) {
    const std::optional<Rgb> value =
        pairs.values[i] || named == named_.end() ? pairs.values[i] : named->second.values[i];
    if (value) kKeys[i].apply(material, *value);
  }
  return material;
}

std::vector<Material> RtMaterials::resolve() const {
  std::vector<Material> materials(numbers_.size() + 1);
  for (const auto& [pairs, number] : numbers_) materials[number] = applied(pairs, {});
  return materials;
}

}  // namespace mpitrace
