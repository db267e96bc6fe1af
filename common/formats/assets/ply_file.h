#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/formats/tokenizer.h"

namespace mpitrace {

struct PlyType {
  enum Kind : std::uint8_t { kSigned, kUnsigned, kReal };

  Kind kind = kUnsigned;
  // The size is in bytes.
  std::size_t size = 0;
};

// One property's values, for all records.
struct PlyColumn {
  std::string name;
  PlyType type;
  // This is the type of a list's length. Its size is 0 if the property is not a list.
  PlyType count_type;
  std::vector<double> values;
  // These are the offsets in `values` at which each record's list ends.
  std::vector<std::size_t> ends;

  bool is_list() const { return count_type.size > 0; }
  std::span<const double> list(std::size_t record) const {
    return std::span(values).first(ends[record]).subspan(record == 0 ? 0 : ends[record - 1]);
  }
};

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  std::vector<PlyColumn> columns;
};

// A PLY file's tables, not yet interpreted. Names are in lower case.
struct PlyFile {
  std::vector<PlyElement> elements;
  // This is the file name in a TextureFile comment, if there is one.
  std::string image;
};

// Throws InputError.
PlyFile parse_ply(std::string_view bytes);

}  // namespace mpitrace
