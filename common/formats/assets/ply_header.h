#pragma once

#include <string>
#include <vector>

#include "common/formats/assets/model_stream.h"

namespace mpitrace {

inline constexpr const char* kPlyCutOff = "it holds less than its header says";

enum class PlyType : std::uint8_t { kChar, kUchar, kShort, kUshort, kInt, kUint, kFloat, kDouble };

constexpr std::size_t size_of(PlyType type) {
  constexpr std::array<std::uint8_t, 8> kSizes = {1, 1, 2, 2, 4, 4, 4, 8};
  return kSizes[static_cast<std::size_t>(type)];
}

struct PlyProperty {
  // The first ones index a record's values. The others are those of lists.
  enum Role : std::uint8_t {
    kX,
    kY,
    kZ,
    kNormalX,
    kNormalY,
    kNormalZ,
    kU,
    kV,
    kRed,
    kGreen,
    kBlue,
    kAlpha,
    kUnused,
    kCorners,
    kCornerUvs
  };

  std::string name;
  PlyType type = PlyType::kChar;
  // A list's length has this type.
  std::optional<PlyType> count_type;
  Role role = kUnused;
};

struct PlyElement {
  enum Role : std::uint8_t { kVertices, kFaces, kStrips, kUnused };

  // Returns whether the properties have all the roles from `first` to `last`.
  bool has(PlyProperty::Role first, PlyProperty::Role last) const;

  std::string name;
  // The records of all elements are numbered in one sequence. One without properties has none.
  std::uint64_t first_record = 0;
  std::uint64_t end_record = 0;
  std::uint64_t count = 0;
  std::vector<PlyProperty> properties;
  Role role = kUnused;
};

// Names are in lower case. A role goes to the first element or property that has its name.
struct PlyHeader {
  enum class Format : std::uint8_t { kText, kLittleEndian, kBigEndian };

  // Returns an element without records or properties if none has the role.
  const PlyElement& element(PlyElement::Role role) const;
  // Returns the element that has the record, which must be below records().
  const PlyElement& element_of(std::uint64_t record) const;
  std::uint64_t records() const { return elements.empty() ? 0 : elements.back().end_record; }

  Format format = Format::kText;
  std::vector<PlyElement> elements;
  // This is the file name in a TextureFile comment, if there is one.
  std::string image;
  bool has_more_images = false;
  std::size_t last_line = 1;
  std::size_t bytes = 0;
};

// peek(size) returns at least so many of the file's first bytes, or else all. Throws InputError.
PlyHeader read_ply_header(const std::function<std::string_view(std::size_t)>& peek);

// Returns the number of an element's records, or a list's length. Throws LineError at `place`.
std::uint64_t ply_count(double value, std::string_view place);

}  // namespace mpitrace
