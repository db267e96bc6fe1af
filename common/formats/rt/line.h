#pragma once

#include <string_view>

#include "common/formats/fields.h"
#include "common/formats/file_stack.h"
#include "common/formats/limits.h"
#include "common/formats/read_context.h"
#include "common/formats/tokenizer.h"
#include "common/math/rgb.h"

namespace mpitrace {

// The two sides of a key=value field.
struct Pair {
  SourceSpan key;
  SourceSpan value;

  bool has_key(std::string_view name) const;
};

// Returns nothing unless the field has the form key=value.
std::optional<Pair> pair_in(SourceSpan field);

// A cursor over the fields of one line of a .rt file. Each getter throws SyntaxError.
class RtLine {
 public:
  RtLine(Tokenizer& tokens, SourceSpan keyword, ReadContext& context, const FileStack& files)
      : tokens_(tokens), context_(context), files_(files), keyword_(keyword) {}

  SourceSpan keyword() const { return keyword_; }

  // peek() and take() return an empty span at the end of the line.
  [[gnu::always_inline]] SourceSpan peek() const {
    if (!next_) next_ = tokens_.next_on_line();
    return *next_;
  }
  SourceSpan take();

  // Returns the text from the next field to the end of the line.
  SourceSpan rest() const {
    const SourceSpan next = peek();
    return next.empty() ? next : SourceSpan(next.data(), tokens_.line_end(next.end()));
  }
  void skip_rest() { next_ = peek().substr(0, 0); }

  bool next_is_list() const { return is_list(peek()); }
  bool next_is_number() const { return looks_numeric(peek()) && !is_list(peek()); }

  [[gnu::always_inline]] Vec3 point(std::string_view what) {
    if (const std::optional<Vec3> value = plain_triple()) return *value;
    return triple_field(take(), what);
  }
  // A size is any number that is not negative.
  [[gnu::always_inline]] double size(std::string_view what) {
    std::array<double, 1> value;
    if (!next_ && tokens_.take_numbers_on_line(value, 0, kMaxMagnitude)) return value[0];
    return non_negative_field(take(), what);
  }
  Rgb colour() { return colour_of(take()); }
  // Reads the next field if it has the form of a colour.
  [[gnu::always_inline]] std::optional<Rgb> optional_colour() {
    if (std::array<std::uint64_t, 3> levels; !next_ && tokens_.take_bytes_on_line(levels))
      return Rgb{kLevels[levels[0]], kLevels[levels[1]], kLevels[levels[2]]};
    return could_be_colour(peek()) ? std::optional(colour()) : std::nullopt;
  }
  // Returns a unit vector.
  Vec3 direction(std::string_view what);
  // Reads a light's brightness, which miniRT calls its ratio. Warns if it is above 1.
  float ratio();

  // Consumes the rest of the line. Returns the value that its pairs give for each key, or else 0.
  template <std::size_t N>
  std::array<double, N> sizes(const std::array<std::string_view, N>& keys) {
    std::array<double, N> values{};
    read_sizes(keys, values);
    return values;
  }

  const SourceFile& file() const { return files_.top(); }
  std::filesystem::path path_in(SourceSpan field, std::string_view what) const {
    return files_.path_in(field, what);
  }
  // Loads the image that the field names. Returns nothing unless its extension is one that we read.
  std::optional<TextureNumber> image_in(SourceSpan field, ImageUse use);
  std::optional<MapNumber> map_in(SourceSpan field, ImageUse use);

  // Warns of any fields that are left.
  void finish() {
    if (!peek().empty()) ignore(peek());
  }
  // Warns of an extra field, but only once for each line.
  void ignore(SourceSpan extra);
  // Warns that a known key's value has the wrong form. Another program may use the same key
  // differently, so this is not an error.
  void ignore_value(SourceSpan pair, std::string_view key, std::string_view form);
  bool has_ignored_value() const { return has_ignored_value_; }
  static constexpr std::string_view kNumberForm = "a number, such as 0.5";

  static bool is_list(SourceSpan field) { return field.find(',') != SourceSpan::npos; }
  static bool could_be_colour(SourceSpan field);
  static Rgb colour_of(SourceSpan field);

 private:
  static constexpr std::array<float, 256> kLevels = [] {
    std::array<float, 256> levels{};
    for (int i = 0; i < 256; ++i) levels[i] = static_cast<float>(i / 255.0);
    return levels;
  }();

  // Returns nothing, and consumes nothing, unless the next field is plainly valid.
  [[gnu::always_inline]] std::optional<Vec3> plain_triple() {
    std::array<double, 3> values;
    if (next_ || !tokens_.take_numbers_on_line(values, -kMaxMagnitude, kMaxMagnitude))
      return std::nullopt;
    return Vec3{values[0], values[1], values[2]};
  }
  void read_sizes(std::span<const std::string_view> keys, std::span<double> values);

  Tokenizer& tokens_;
  ReadContext& context_;
  const FileStack& files_;
  SourceSpan keyword_;
  // If this is set, it is the next field, which the tokenizer has passed already.
  mutable std::optional<SourceSpan> next_;
  bool has_ignored_value_ = false;
  bool has_extras_ = false;
};

}  // namespace mpitrace
