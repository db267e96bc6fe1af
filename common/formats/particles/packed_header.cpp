#include "common/formats/particles/packed_header.h"

#include <nlohmann/json.hpp>

#include "common/formats/limits.h"
#include "common/formats/particles/byte_reader.h"
#include "common/formats/text/file_bytes.h"

namespace mpitrace {

template <>
inline constexpr std::array kNames<ColumnKind> = {"real", "integer", "label"};

namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kPackedMagic = "mpitrace bricks\n";
constexpr std::uint32_t kPackedVersion = 1;
// The magic, the version, and the description's length and checksum.
constexpr std::size_t kPreambleBytes = 32;

[[noreturn]] void refuse_damaged(std::string_view part) {
  throw InputError(fmt::format("it is damaged: {}; pack it again", part));
}

template <class Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

Json json_of(Vec3 point) { return {point.x, point.y, point.z}; }

Json json_of(const std::optional<Affine>& cell) {
  if (!cell) return nullptr;
  return {json_of(cell->x), json_of(cell->y), json_of(cell->z), json_of(cell->origin)};
}

Json json_of(const Columns& columns) {
  Json list = Json::array();
  for (const auto& [name, kind, offset, range, labels] : columns) {
    // Adding zero turns a negative zero, which may or may not have come first, into a positive one.
    list.push_back({{"name", printable(name)},
                    {"kind", name_of(kind)},
                    {"offset", offset},
                    {"range", {range.low + 0.0, range.high + 0.0}},
                    {"labels", labels}});
  }
  return list;
}

double bounded_number(const Json& json) {
  const auto number = json.get<double>();
  if (!(std::abs(number) <= 16 * kMaxMagnitude)) refuse_damaged("a length is out of range");
  return number;
}

Vec3 point_from(const Json& json) {
  return {bounded_number(json.at(0)), bounded_number(json.at(1)), bounded_number(json.at(2))};
}

std::optional<Affine> cell_from(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return cell_of({point_from(json.at(0)), point_from(json.at(1)), point_from(json.at(2)),
                  point_from(json.at(3))});
}

Columns columns_from(const Json& list) {
  Columns columns;
  for (const Json& json : list) {
    const bool is_position = columns.size() < kPositionColumns;
    const std::optional<ColumnKind> kind =
        find_named<ColumnKind>(json.at("kind").get<std::string>());
    if (!kind || (is_position && kind != ColumnKind::kReal))
      refuse_damaged("a column's kind is wrong");
    const Json& range = json.at("range");
    columns.push_back({json.at("name"), *kind, bounded_number(json.at("offset")),
                       is_position
                           ? ValueRange{bounded_number(range.at(0)), bounded_number(range.at(1))}
                           : ValueRange{range.at(0), range.at(1)},
                       json.at("labels")});
  }
  if (columns.size() < kPositionColumns || columns.size() > kMaxColumns + kPositionColumns)
    refuse_damaged("it has too few or too many columns");
  return columns;
}

// The directions that an Outline lacks are null.
Json json_of(const Outline& outline) {
  Json list = Json::array();
  for (const float support : outline.supports)
    list.push_back(support == Outline().supports[0] ? Json() : Json(support));
  return list;
}

Outline outline_from(const Json& list) {
  Outline outline;
  for (std::size_t i = 0; i < outline.supports.size(); ++i) {
    if (!list.at(i).is_null()) outline.supports[i] = static_cast<float>(bounded_number(list.at(i)));
  }
  if (!outline.is_whole()) refuse_damaged("an outline is incomplete");
  return outline;
}

PackedHeader header_from(const Json& json) {
  const Json& first = json.at("first_frame");
  PackedHeader header{
      json.at("frame"),
      json.at("particles"),
      json.at("bricks"),
      columns_from(json.at("columns")),
      cell_from(json.at("cell")),
      {columns_from(first.at("columns")),
       cell_from(first.at("cell")),
       bounded_number(first.at("spacing")),
       {point_from(first.at("core").at(0)), point_from(first.at("core").at(1))},
       outline_from(first.at("selected")),
       outline_from(first.at("outline"))},
      first.at("selection"),
      std::strtoull(json.at("table_checksum").get<std::string>().c_str(), nullptr, 16)};
  if (!std::ranges::equal(header.columns, header.first.columns, {}, &Column::name, &Column::name) ||
      header.first.all.empty())
    refuse_damaged("its first frame does not match");
  return header;
}

}  // namespace

std::string encode_header(const PackedHeader& header) {
  const FirstFrame& first = header.first;
  const Json json = {{"frame", header.frame},
                     {"particles", header.particles},
                     {"bricks", header.bricks},
                     {"table_checksum", fmt::format("{:016x}", header.table_checksum)},
                     {"columns", json_of(header.columns)},
                     {"cell", json_of(header.cell)},
                     {"first_frame",
                      {{"columns", json_of(first.columns)},
                       {"cell", json_of(first.cell)},
                       {"spacing", first.spacing},
                       {"core", {json_of(first.core.low), json_of(first.core.high)}},
                       {"outline", json_of(first.all)},
                       {"selection", printable(header.selection)},
                       {"selected", json_of(first.selected)}}}};
  const std::string description = json.dump() + '\n';
  std::string bytes(kPackedMagic);
  append_number(bytes, kPackedVersion);
  append_number<std::uint32_t>(bytes, description.size());
  append_number(bytes, hash_of(description));
  return bytes + description;
}

std::size_t entry_bytes(std::size_t columns) { return 16 + 16 * columns; }

std::string encode_entry(const BrickEntry& entry) {
  std::string bytes;
  append_number(bytes, entry.brick.particles);
  append_number(bytes, entry.brick.checksum);
  for (const ValueRange& range : entry.ranges) {
    append_number(bytes, range.low);
    append_number(bytes, range.high);
  }
  return bytes;
}

std::uint64_t entry_checksum(std::string_view entry, std::uint64_t number) {
  return hash_of(entry, number);
}

std::optional<std::uint64_t> packed_file_identity(const std::filesystem::path& path) {
  const std::string preamble = read_bytes(path, 0, kPreambleBytes);
  if (preamble.size() < kPreambleBytes || !preamble.starts_with(kPackedMagic)) return std::nullopt;
  return hash_of(preamble);
}

PackedIndex::PackedIndex(const std::filesystem::path& path) : file_(path) {
  if (!file_.can_seek()) throw InputError("a packed file is read in parts, so gunzip it first");
  std::array<char, kPreambleBytes> buffer{};
  const std::string_view preamble = file_.read_at(0, buffer);
  if (!preamble.starts_with(kPackedMagic)) throw InputError("it is no file that --pack has made");
  if (preamble.size() < kPreambleBytes) refuse_damaged("it is cut short");
  identity_ = hash_of(preamble);
  ByteReader numbers(preamble.substr(kPackedMagic.size()), std::endian::little);
  if (const auto version = numbers.take<std::uint32_t>(); version != kPackedVersion) {
    throw InputError(fmt::format("its format has version {}, and this release reads only {}",
                                 version, kPackedVersion));
  }
  const auto size = numbers.take<std::uint32_t>();
  table_offset_ = kPreambleBytes + size;
  if (table_offset_ > file_.size_hint()) refuse_damaged("it is cut short");
  if (size > kMaxDescriptionBytes) {
    refuse_damaged(
        fmt::format("its description is beyond the limit of {} MiB", kMaxDescriptionBytes >> 20U));
  }
  std::string description(size, '\0');
  if (hash_of(file_.read_at(kPreambleBytes, description)) != numbers.take<std::uint64_t>())
    refuse_damaged("its header does not match its checksum");
  try {
    // The parser copies what it is given recursively, so the nesting is bounded.
    const auto is_shallow = [](int depth, auto /*event*/, Json& /*parsed*/) { return depth < 16; };
    header_ = header_from(Json::parse(description, is_shallow));
  } catch (const Json::exception&) {
    refuse_damaged("its header is not as the format has it");
  }
  const std::size_t columns = header_.columns.size();
  if (header_.particles > kMaxParticles || header_.bricks > header_.particles ||
      header_.bricks > kMaxPackedBricks)
    refuse_damaged("it counts too many particles or bricks");
  const std::uint64_t bytes = table_offset_ + header_.bricks * entry_bytes(columns) +
                              header_.particles * columns * sizeof(Value);
  if (bytes != file_.size_hint())
    refuse_damaged(fmt::format("it has {} bytes, and should have {}", file_.size_hint(), bytes));
}

void PackedIndex::for_each(const std::function<void(const BrickEntry&)>& visit) const {
  constexpr std::uint64_t kBytesAtOnce = 1U << 20U;
  const std::size_t columns = header_.columns.size();
  const std::size_t size = entry_bytes(columns);
  BrickEntry entry{{table_offset_ + header_.bricks * size}, std::vector<ValueRange>(columns)};
  std::uint64_t checksum = 0;
  std::string buffer;
  std::string_view unread;
  for (std::uint64_t number = 0; number < header_.bricks; ++number) {
    if (unread.empty()) {
      buffer.resize(std::min(kBytesAtOnce / size, header_.bricks - number) * size);
      unread = file_.read_at(table_offset_ + number * size, buffer);
    }
    checksum += entry_checksum(unread.substr(0, size), number);
    ByteReader numbers(unread, std::endian::little);
    entry.brick.particles = numbers.take<std::uint64_t>();
    entry.brick.checksum = numbers.take<std::uint64_t>();
    for (ValueRange& range : entry.ranges) range = {numbers.take<double>(), numbers.take<double>()};
    unread.remove_prefix(size);
    const auto is_within = [](const ValueRange& range, const Column& column) {
      return range.low >= column.range.low && range.low <= range.high &&
             range.high <= column.range.high;
    };
    if (entry.brick.particles == 0 || entry.brick.particles > kMaxBrickParticles ||
        !std::equal(entry.ranges.begin(), entry.ranges.begin() + kPositionColumns,
                    header_.columns.begin(), is_within))
      refuse_damaged("an entry of its table is out of range");
    visit(entry);
    entry.brick.offset += entry.brick.particles * columns * sizeof(Value);
  }
  if (checksum != header_.table_checksum || entry.brick.offset != file_.size_hint())
    refuse_damaged("its table does not match its checksum");
}

}  // namespace mpitrace
