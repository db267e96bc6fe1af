#include "common/formats/rt/line.h"

#include <utility>

#include "common/formats/text/extension.h"
#include "common/formats/text/numbers.h"

namespace mpitrace {

bool Pair::has_key(std::string_view name) const { return equal_ignoring_case(key, name); }

std::optional<Pair> pair_in(SourceSpan field) {
  const std::size_t sign = field.find('=');
  if (sign == SourceSpan::npos) return std::nullopt;
  return Pair{field.substr(0, field.find_first_of(" \t=")), trim_front(field.substr(sign + 1))};
}

void RtLine::read_sizes(std::span<const std::string_view> keys, std::span<double> values) {
  while (!peek().empty()) {
    const SourceSpan field = take();
    const Pair pair = pair_in(field).value_or(Pair{});
    const auto key =
        std::ranges::find_if(keys, [&](std::string_view name) { return pair.has_key(name); });
    if (key == keys.end()) {
      ignore(field);
    } else if (to_number(pair.value)) {
      values[key - keys.begin()] = non_negative_field(pair.value, *key);
    } else {
      ignore_value(field, *key, kNumberForm);
    }
  }
}

std::optional<TextureNumber> RtLine::image_in(SourceSpan field, ImageUse use) {
  if (field.empty()) return std::nullopt;
  context_.refuse_in_piece(field);
  const std::filesystem::path path = path_in(field, "the image");
  const std::optional<ImageKind> kind = named_by_extension<ImageKind>(path);
  if (!kind) return std::nullopt;
  try {
    return context_.images.load(path, use);
  } catch (const InputError& error) {
    if (is_fatal_if_unreadable(*kind) || use == ImageUse::kBackground)
      throw SyntaxError(field, error.what());
    context_.diagnostics.warn(field, error.what());
    return kNoTexture;
  }
}

std::optional<MapNumber> RtLine::map_in(SourceSpan field, ImageUse use) {
  const std::optional<TextureNumber> image = image_in(field, use);
  if (!image) return std::nullopt;
  return context_.images.add_map({{*image}});
}

SourceSpan RtLine::take() {
  const SourceSpan field = peek();
  next_.reset();
  return field;
}

Vec3 RtLine::direction(std::string_view what) {
  const SourceSpan before = tokens_.here();
  if (const std::optional<Vec3> value = plain_triple()) {
    if (*value != Vec3{}) return unit(*value);
    tokens_.return_to(before);
  }
  const SourceSpan field = take();
  const Vec3 value = triple_field(field, what);
  if (value == Vec3{}) throw SyntaxError(field, fmt::format("{} must not be 0,0,0", what));
  return unit(value);
}

float RtLine::ratio() {
  const SourceSpan field = take();
  const double value = non_negative_field(field, "the ratio");
  if (value > 1) context_.diagnostics.warn(field, "a ratio above 1 is used as it stands");
  return static_cast<float>(value);
}

void RtLine::ignore_value(SourceSpan pair, std::string_view key, std::string_view form) {
  // Whether this warning counts again depends on the line before.
  context_.refuse_in_piece(pair);
  has_ignored_value_ = true;
  context_.diagnostics.warn(pair, fmt::format("{} takes {}; this pair is ignored", key, form));
}

void RtLine::ignore(SourceSpan extra) {
  if (std::exchange(has_extras_, true)) return;
  context_.diagnostics.warn(extra,
                            "extra fields on '" + std::string(keyword_) + "' lines are ignored");
}

bool RtLine::could_be_colour(SourceSpan field) {
  return looks_numeric(field) && std::ranges::count(field, ',') == 2;
}

Rgb RtLine::colour_of(SourceSpan field) {
  const Vec3 value = triple_field(field, "the colour");
  if (std::min({value.x, value.y, value.z}) < 0 || max_abs(value) > 255) {
    throw_expected(field, "the colour", "within 0..255");
  }
  return to_rgb(value / 255);
}

}  // namespace mpitrace
