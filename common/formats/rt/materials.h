#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "common/formats/rt/line.h"
#include "common/scene/material.h"

namespace mpitrace {

// The key=value pairs of one line.
struct MaterialPairs {
  static constexpr std::size_t kKeyCount = 16;

  // There is an entry for each key. Its Rgb holds a colour, one or two numbers, or a MapNumber.
  std::array<std::optional<Rgb>, kKeyCount> values;
  // This is the name after `material=`, or empty if the line has none.
  SourceSpan name;

  // Returns false, and changes nothing, if the field is not a pair with a material key.
  bool read(SourceSpan field, RtLine& line);

  auto operator<=>(const MaterialPairs&) const = default;
};

// The materials of a .rt file. A name may be used before its definition.
class RtMaterials {
 public:
  explicit RtMaterials(ReadContext& context)
      : diagnostics_(context.diagnostics), places_(context.sources.places) {}

  // Reads the rest of a `material` line.
  void define(RtLine& line);

  // Reads what follows a shape's geometry: its colour, unless `colour` already holds it, then its
  // pairs and any extra fields.
  [[gnu::always_inline]] Appearance read_appearance(RtLine& line, std::optional<Rgb> colour) {
    if (!colour) colour = line.optional_colour();
    if (colour) return {*colour, read_tail(line)};
    bool has_extras = false;
    return parse_appearance(line, std::nullopt, has_extras);
  }

  // Takes over the materials of a ScenePiece, and returns the new number of each.
  std::vector<std::uint32_t> merge(const RtMaterials& piece);

  // Returns the materials, indexed by Appearance::material.
  std::vector<Material> resolve() const;
  // Returns `material` with the pairs applied. The whole scene must have been read, since
  // `material=` may name a later definition.
  Material applied(const MaterialPairs& pairs, Material material) const;

 private:
  // A tail is a line's text after its colour.
  struct Tail {
    std::string text;
    std::uint32_t number = 0;
    // The file matters because paths are relative to it.
    const SourceFile* file = nullptr;
    bool has_warning = false;
  };

  // Returns the tail's material.
  std::uint32_t read_tail(RtLine& line);
  std::uint32_t number_of(MaterialPairs pairs);
  Appearance parse_appearance(RtLine& line, std::optional<Rgb> colour, bool& has_extras);

  Diagnostics& diagnostics_;
  Places& places_;
  // This is a direct-mapped cache, since most lines end as some recent line did.
  std::array<Tail, 256> tails_;
  // A tail with a warning is recognised only if it is this one, so a run of them counts once.
  const Tail* last_tail_ = nullptr;
  std::map<std::string_view, MaterialPairs> named_;
  // The default material, which has no pairs, is number 0 and is not in this map.
  std::map<MaterialPairs, std::uint32_t> numbers_;
};

}  // namespace mpitrace
