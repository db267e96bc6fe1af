#include "master/formats/rt/materials.h"

#include <algorithm>

#include "master/text/numbers.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

struct Key {
  std::string_view name;
  void (*apply)(Material&, float);
};

constexpr std::array<Key, MaterialPairs::kKeyCount> kKeys = {{
    {"diffuse", [](Material& to, float value) { to.ambient = to.diffuse = value; }},
    {"specular", [](Material& to, float value) { to.specular = Rgb::grey(value); }},
    {"shininess", [](Material& to, float value) { to.shininess = value; }},
    {"reflect", [](Material& to, float value) { to.reflect = value; }},
    {"transmit", [](Material& to, float value) { to.transmit = value; }},
    {"ior", [](Material& to, float value) { to.ior = value; }},
    {"emit", [](Material& to, float value) { to.emit = value; }},
}};

void apply(const MaterialPairs& pairs, Material& material) {
  for (std::size_t i = 0; i < kKeys.size(); ++i) {
    if (const std::optional<float> value = pairs.values[i]) kKeys[i].apply(material, *value);
  }
}

bool is_pair(Place field) { return field.find('=') != Place::npos; }

bool could_be_colour(Place field) {
  return looks_numeric(field) && std::ranges::count(field, ',') == 2;
}

}  // namespace

bool MaterialPairs::read(Place field) {
  const std::size_t sign = field.find('=');
  if (sign == Place::npos) return false;
  const Place key = field.substr(0, std::min(sign, field.find_first_of(" \t")));
  const Place value = trim_front(field.substr(sign + 1));
  if (equal_ignoring_case(key, "material") && !value.empty()) {
    name = value;
    return true;
  }
  const auto* const known = std::ranges::find_if(
      kKeys, [&](const Key& each) { return equal_ignoring_case(key, each.name); });
  const std::optional<double> number = to_number(value);
  if (known == kKeys.end() || !number || (known->name == "ior" && *number == 0)) return false;
  values[known - kKeys.begin()] = static_cast<float>(non_negative_field(value, known->name));
  return true;
}

void RtMaterials::define(RtLine& line) {
  const Place name = line.take();
  if (name.empty() || is_pair(name)) throw_expected(name, "the material's name", "a word");
  MaterialPairs pairs;
  while (!line.peek().empty()) {
    const Place field = line.take();
    if (!pairs.read(field)) line.ignore(field);
    if (!pairs.name.empty()) throw SyntaxError(field, "a material cannot name another");
  }
  const auto [entry, is_new] = named_.emplace(name, pairs);
  if (!is_new && entry->second != pairs) {
    throw SyntaxError(name,
                      fmt::format("material {} is already defined otherwise", in_quotes(name)));
  }
}

Paint RtMaterials::read_paint(RtLine& line, std::optional<Rgb> colour) {
  if (!colour && could_be_colour(line.peek())) colour = line.colour();
  // Neighbouring lines mostly end alike, and then need not be understood again.
  const Place ending = line.rest();
  if (colour && ending == last_ending_) {
    line.skip_rest();
    return {*colour, last_number_};
  }
  const bool ending_is_pairs = colour.has_value();
  MaterialPairs pairs;
  bool has_pairs = false;
  std::vector<Place> extras;
  while (!line.peek().empty()) {
    const Place field = line.take();
    if (!colour && could_be_colour(field)) {
      colour = RtLine::colour_of(field);
    } else if (pairs.read(field)) {
      has_pairs = true;
    } else {
      extras.push_back(field);
    }
  }
  if (!colour) {
    // The first field that was probably meant for it gets the blame.
    auto blamed = std::ranges::find_if(
        extras, [](Place field) { return RtLine::is_list(field) && !is_pair(field); });
    if (blamed == extras.end()) blamed = std::ranges::find_if_not(extras, is_pair);
    colour = RtLine::colour_of(blamed == extras.end() ? line.peek() : *blamed);
  }
  if (!extras.empty()) line.ignore(extras[0]);
  const std::uint32_t number =
      has_pairs ? numbers_.try_emplace(pairs, numbers_.size() + 1).first->second : 0;
  if (ending_is_pairs && extras.empty())
    std::tie(last_ending_, last_number_) = std::tie(ending, number);
  return {*colour, number};
}

std::vector<Material> RtMaterials::resolve(Diagnostics& diagnostics) const {
  std::vector<Material> materials(numbers_.size() + 1);
  for (const auto& [pairs, number] : numbers_) {
    if (const auto named = named_.find(pairs.name); named != named_.end()) {
      apply(named->second, materials[number]);
    } else if (!pairs.name.empty()) {
      diagnostics.warn(pairs.name, fmt::format("no material {} is defined, so the name is ignored",
                                               in_quotes(pairs.name)));
    }
    apply(pairs, materials[number]);
  }
  return materials;
}

}  // namespace mpitrace
