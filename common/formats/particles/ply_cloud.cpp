// The vertices of a PLY file, as a point cloud.

#include "common/formats/assets/ply_values.h"
#include "common/formats/limits.h"
#include "common/formats/particles/scanners.h"

namespace mpitrace {
namespace {

std::uint64_t ply_record_bytes(const PlyElement& element) {
  std::uint64_t bytes = 0;
  for (const PlyProperty& property : element.properties) {
    if (property.count_type)
      throw InputError("a list stands among or before its vertices' properties");
    bytes += size_of(property.type);
  }
  check_column_count(element.properties.size(), std::nullopt);
  if (element.count > kMaxParticles) throw InputError(kPlyCutOff);
  return bytes;
}

void set_ply_layout(const PlyElement& vertices, Frame& frame) {
  std::uint32_t offset = 0;
  for (const PlyProperty& property : vertices.properties) {
    const auto word = static_cast<int>(frame.words++);
    const auto size = static_cast<std::uint32_t>(size_of(property.type));
    frame.places.push_back({std::exchange(offset, offset + size), size, property.type});
    if (property.role <= PlyProperty::kZ) frame.position_words[property.role] = word;
    Field field{property.name,
                property.type < PlyType::kFloat ? ColumnKind::kInteger : ColumnKind::kReal, word};
    if (property.role >= PlyProperty::kRed && property.role <= PlyProperty::kBlue)
      field.name = std::array{"red", "green", "blue"}[property.role - PlyProperty::kRed];
    if (field.name == "type" || field.name == "element") field.kind = ColumnKind::kLabel;
    if (field.name == "element") field.reading = Field::Reading::kElement;
    frame.fields.push_back(field);
  }
}

// Floats are stored as they are, but other numbers may have more digits than a float.
Vec3 ply_origin(FileCursor& cursor, const PlyHeader& header, const Frame& frame) {
  if (header.format == PlyHeader::Format::kText)
    return origin_near(position_in_words(words_in(cursor.peek_line().value_or("")), frame));
  const std::string_view record = cursor.peek(frame.record_bytes());
  const auto along = [&](int axis) -> double {
    const WordPlace& place = frame.places[frame.position_words[axis]];
    if (place.type == PlyType::kFloat || record.size() < frame.record_bytes()) return 0;
    return PlyBinary(&record[place.first], header.format).take(place.type);
  };
  return origin_near({along(0), along(1), along(2)});
}

}  // namespace

bool scan_ply(FileCursor& cursor, Frame& frame) {
  if (frame.number > 1) {
    // Only reading to the end shows whether gzip data is cut short.
    cursor.skip_bytes(UINT64_MAX / 2);
    return false;
  }
  const PlyHeader header = read_ply_header([&](std::size_t size) { return cursor.peek(size); });
  const bool has_text_body = header.format == PlyHeader::Format::kText;
  if (has_text_body) cursor.start_text();
  cursor.skip(header.bytes);
  const PlyElement& vertices = header.element(PlyElement::kVertices);
  if (!vertices.has(PlyProperty::kX, PlyProperty::kZ))
    throw InputError("it has no vertices with x, y and z");
  const std::uint64_t record_bytes = ply_record_bytes(vertices);
  set_ply_layout(vertices, frame);
  frame.records = vertices.count;
  frame.may_lack_positions = true;

  if (has_text_body) {
    cursor.skip_blank_lines();
    cursor.skip_lines(vertices.first_record);
    frame.origin = ply_origin(cursor, header, frame);
    cursor.skip_line_records(frame, header.last_line);
    return true;
  }
  for (const PlyElement* before = header.elements.data(); before != &vertices; ++before)
    cursor.skip_bytes(before->count * ply_record_bytes(*before));
  frame.layout =
      header.format == PlyHeader::Format::kBigEndian ? Records::kBigEndian : Records::kLittleEndian;
  frame.origin = ply_origin(cursor, header, frame);
  cursor.skip_binary_records(frame, frame.records * record_bytes);
  return true;
}

}  // namespace mpitrace
