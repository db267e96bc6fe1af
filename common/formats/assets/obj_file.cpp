// Reads Wavefront OBJ files (docs/meshes.md).

#include <charconv>
#include <unordered_map>

#include "common/base/hash.h"
#include "common/formats/assets/model_readers.h"
#include "common/formats/assets/model_stream.h"
#include "common/formats/assets/mtl_file.h"
#include "common/formats/assets/wavefront_lines.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// A face's corner has a number in each of these lists.
constexpr std::array<std::string_view, 3> kObjLists = {"v", "vt", "vn"};
constexpr std::array kObjIndices = {&PolygonList::points, &PolygonList::uvs, &PolygonList::normals};
constexpr std::int64_t kNoNumber = INT64_MIN;
using ObjCorner = std::array<std::int64_t, 3>;

// Removes a corner such as 1, 1/2 or -1//3 from the front of `text`.
bool take_obj_corner(std::string_view& text, ObjCorner& corner) {
  constexpr std::ptrdiff_t kMostDigits = 18;
  corner = {kNoNumber, kNoNumber, kNoNumber};
  const char* at = text.begin();
  const char* const end = text.end();
  const auto take = [&](char letter) { return at != end && *at == letter && (++at, true); };
  for (std::int64_t& number : corner) {
    const char* const start = at;
    const bool is_negative = take('-');
    if (!is_negative) take('+');
    while (take('0')) continue;
    const char* const digits = at;
    std::uint64_t value = 0;
    for (; at != end && *at >= '0' && *at <= '9'; ++at) value = value * 10 + (*at - '0');
    if (at != start) {
      if (at == digits || at - digits > kMostDigits) return false;
      number = static_cast<std::int64_t>(is_negative ? -value : value);
    }
    if (!take('/')) break;
  }
  const std::size_t size = at - text.begin();
  text.remove_prefix(size);
  return size > 0;
}

// A statement of what we do not draw.
struct UndrawnStatement {
  std::string_view keyword;
  std::string_view what;
};

constexpr std::array<UndrawnStatement, 6> kUndrawnStatements = {{
    {"p", "its points (p)"},
    {"l", "its lines (l)"},
    {"curv", "its curves (curv)"},
    {"surf", "its free-form surfaces (surf)"},
    {"call", "the files that it calls (call)"},
    {"usemap", "the images that usemap names"},
}};

// Some exporters write "on", or a name, for a group.
std::uint32_t smoothing_group_of(std::string_view word) {
  if (equal_ignoring_case(word, "off") || equal_ignoring_case(word, "null")) return kFlatGroup;
  std::uint32_t number = 0;
  if (std::from_chars(word.begin(), word.end(), number).ec != std::errc() && !word.empty())
    number = hash_of(word) | 1U;
  return std::min(number, kNoSmoothingGroup - 1);
}

// Returns the message for a number that names no element of its list.
std::string no_such_number(std::size_t list, std::int64_t number) {
  return fmt::format("there is no '{}' number {}", kObjLists[list], number);
}

// What one piece of the file holds.
struct ObjPiece {
  // Faces may refer forward, so the highest numbers are checked at the end of the file.
  ObjCorner highest{};
  std::array<std::size_t, 3> highest_lines{};
  PolygonList list;
  // Each of the list's runs is in one of these parts.
  std::vector<std::size_t> parts;
  // These parts count back past the start of a list, which they then do not use at all.
  std::array<std::set<std::size_t>, 3> faulty_parts;
  // These describe what the piece has that is not drawn.
  std::set<std::string_view> left_out;
};

// What the pieces so far have said. A part is the faces between two changes of material.
struct ObjFile {
  void use_material(std::string_view name) {
    if (material_name == name) return;
    material_name = name;
    names.named.emplace(name);
    has_part = false;
  }

  // Returns the number of the part that faces now belong to.
  std::size_t current_part() {
    if (!std::exchange(has_part, true)) {
      const auto [entry, is_new] = materials.try_emplace(material_name, names.used.size());
      if (is_new) names.used.push_back(material_name);
      parts.push_back({.material = entry->second});
    }
    return parts.size() - 1;
  }

  std::deque<ObjPiece> pieces;
  std::deque<VertexArrays> vertices;
  ObjCorner counts{};
  MaterialNames names;
  // These are indices into `names.used`.
  std::unordered_map<std::optional<std::string>, std::uint32_t> materials;
  std::optional<std::string> material_name;
  std::vector<PolygonList::Run> parts;
  bool has_part = false;
  // This has no value until the first s statement.
  std::optional<std::uint32_t> smoothing_group;
};

// Parses pieces. Its arrays are reused, so that they need not grow again.
class ObjParser {
 public:
  explicit ObjParser(ObjFile& file) : file_(file) {}

  void operator()(ModelStream::Piece& piece) {
    vertices_.clear();
    list_.clear();
    sections_.assign(1, {});
    libraries_.clear();
    backward_.clear();
    left_out_.clear();
    highest_ = {};
    WavefrontLines lines(piece.bytes());
    for (std::string_view keyword; !(keyword = lines.next_keyword()).empty();)
      read_statement(keyword, lines);

    ObjPiece* kept = nullptr;
    VertexArrays* kept_vertices = nullptr;
    ObjCorner counts_before{};
    piece.in_turn([&] {
      kept = &file_.pieces.emplace_back();
      kept_vertices = &file_.vertices.emplace_back();
      counts_before = file_.counts;
      add_to_file(kept->parts);
    });
    resolve_backward(counts_before, *kept);
    kept->highest = highest_;
    kept->left_out = left_out_;
    for (std::size_t i = 0; i < kObjLists.size(); ++i) {
      if (highest_[i] > 0) kept->highest_lines[i] = piece.line_at(highest_places_[i]);
    }
    kept->list = list_;
    *kept_vertices = vertices_;
  }

 private:
  // The faces after one usemtl or s statement, or at the piece's start.
  struct Section {
    std::uint32_t first = 0;
    std::optional<std::string_view> material{};
    std::optional<std::uint32_t> smoothing_group{};
    bool has_uvs = false;
    std::size_t part = 0;
  };

  // A negative number, which may count back into earlier pieces.
  struct Backward {
    std::size_t list;
    std::size_t corner;
    std::int64_t number;
    // These are the piece's counts so far.
    ObjCorner counts;
    std::size_t section;
    const char* place;
  };

  ObjCorner counts() const {
    return {std::ssize(vertices_.points), std::ssize(vertices_.uvs), std::ssize(vertices_.normals)};
  }

  void read_statement(std::string_view keyword, WavefrontLines& lines) {
    const auto is = [&](std::string_view name) { return equal_ignoring_case(keyword, name); };
    if (is("f")) return read_face(lines);
    if (is("v")) return read_vertex(lines);
    if (is("vn")) return vertices_.normals.push_back(VertexArrays::normal_of(read_vector(lines)));
    if (is("vt")) {
      const Vec3 uv = read_vector(lines);
      vertices_.uvs.push_back(VertexArrays::uv_of(uv.x, uv.y));
    } else if (is("usemtl")) {
      sections_.push_back({polygons(), lines.name()});
    } else if (is("s")) {
      sections_.push_back({polygons(), std::nullopt, smoothing_group_of(lines.word())});
    } else if (is("mtllib")) {
      libraries_.push_back(lines.name());
    } else if (const auto* const undrawn = find_keyword(kUndrawnStatements, keyword)) {
      left_out_.insert(undrawn->what);
    }
  }

  std::uint32_t polygons() const { return list_.sizes.size(); }

  // Exporters spell NaN in many ways, so a value that does not parse becomes 0.
  static Vec3 read_vector(WavefrontLines& lines) {
    const std::vector<double>& numbers = lines.numbers();
    const auto at = [&](std::size_t i) { return i < numbers.size() ? numbers[i] : 0; };
    return {at(0), at(1), at(2)};
  }

  void read_vertex(WavefrontLines& lines) {
    const std::vector<double>& numbers = lines.numbers();
    // A fourth number is a weight, which only curves use.
    if (numbers.size() < 3 || numbers.size() == 5 || numbers.size() > 7)
      lines.refuse("a vertex takes three numbers, and perhaps three for its colour");
    if (numbers.size() >= 6) {
      vertices_.colours.resize(vertices_.points.size(), Rgb::grey(1));
      vertices_.colours.push_back(to_rgb({numbers[3], numbers[4], numbers[5]}));
    }
    if (numbers.size() == 7 && numbers[6] < 1) left_out_.insert("its vertex colours' alpha");
    vertices_.points.push_back({numbers[0], numbers[1], numbers[2]});
  }

  void read_face(WavefrontLines& lines) {
    const std::size_t first = list_.points.size();
    while (!lines.is_at_line_end() && list_.points.size() - first <= kMaxPolygonCorners) {
      ObjCorner corner{};
      if (!lines.take_plain(
              [&](std::string_view& text) { return take_obj_corner(text, corner); })) {
        const std::string_view word = lines.word();
        if (word.empty()) break;
        std::string_view rest = word;
        if (!take_obj_corner(rest, corner) || !rest.empty())
          lines.refuse(fmt::format("{} is not the number of a vertex", in_quotes(word)));
      }
      if (corner[0] != kNoNumber) add_corner(corner, first, lines.here());
    }
    if (list_.points.size() > first) list_.end_polygon(list_.points.size() - first);
  }

  // The face starts at corner `first`.
  void add_corner(const ObjCorner& numbers, std::size_t first, const char* place) {
    if (numbers[1] != kNoNumber) sections_.back().has_uvs = true;
    for (std::size_t i = 0; i < kObjLists.size(); ++i) {
      const std::int64_t number = numbers[i];
      if (number == kNoNumber) continue;
      if (number > highest_[i]) {
        highest_[i] = number;
        highest_places_[i] = place;
      }

      UninitializedVector<std::uint32_t>& indices = list_.*kObjIndices[i];
      // If only some of a face's corners have a number, the first ones get them.
      if (indices.size() < first) indices.resize(first, kNoIndex);
      if (number < 0)
        backward_.push_back({i, indices.size(), number, counts(), sections_.size() - 1, place});
      indices.push_back(std::min<std::int64_t>(number - 1, kNoIndex));
    }
  }

  // Adds what depends on the earlier pieces, and makes the list's runs.
  void add_to_file(std::vector<std::size_t>& parts) {
    for (std::size_t i = 0; i < kObjLists.size(); ++i)
      check_model_size(file_.counts[i] += counts()[i], "vertices");
    for (const std::string_view names : libraries_) file_.names.libraries.emplace(names);
    for (std::size_t i = 0; i < sections_.size(); ++i) {
      Section& section = sections_[i];
      if (section.material) file_.use_material(*section.material);
      if (section.smoothing_group) file_.smoothing_group = section.smoothing_group;
      if (section.first == (i + 1 < sections_.size() ? sections_[i + 1].first : list_.sizes.size()))
        continue;
      parts.push_back(section.part = file_.current_part());
      if (section.has_uvs) file_.parts.back().has_uvs = true;
      list_.runs.push_back(
          {.first = section.first, .smoothing_group = file_.smoothing_group.value_or(kFlatGroup)});
    }
  }

  void resolve_backward(const ObjCorner& counts_before, ObjPiece& kept) {
    for (const Backward& each : backward_) {
      const auto count = [&](std::size_t list) { return counts_before[list] + each.counts[list]; };
      // Without texture coordinates, the second number is a normal's.
      const std::size_t list = each.list == 1 && count(1) == 0 ? 2 : each.list;
      const std::int64_t index = count(list) + each.number;
      if (index < 0 && list == 0) throw LineError({each.place, 0}, no_such_number(0, each.number));
      if (index < 0 && list == each.list)
        kept.faulty_parts[list].insert(sections_[each.section].part);
      (list_.*kObjIndices[each.list])[each.corner] = index < 0 ? kNoIndex : index;
    }
  }

  ObjFile& file_;
  VertexArrays vertices_;
  PolygonList list_;
  std::vector<Section> sections_;
  std::vector<std::string_view> libraries_;
  std::set<std::string_view> left_out_;
  UninitializedVector<Backward> backward_;
  ObjCorner highest_{};
  std::array<const char*, 3> highest_places_{};
};

void check_highest_numbers(const ObjFile& file) {
  for (std::size_t i = 0; i < kObjLists.size(); ++i) {
    // Some exporters refer to texture coordinates and normals that they never write.
    if (i > 0 && file.counts[i] == 0) continue;
    const auto piece = std::ranges::max_element(
        file.pieces, {}, [&](const ObjPiece& each) { return each.highest[i]; });
    if (piece->highest[i] > file.counts[i])
      refuse_at_line(piece->highest_lines[i], no_such_number(i, piece->highest[i]));
  }
}

// Completes a piece's list with what only the whole file tells.
PolygonList finished_list(ObjPiece& piece, const ObjFile& file) {
  PolygonList list = std::move(piece.list);
  const bool has_uvs = file.counts[1] > 0;
  for (std::size_t i = 0; i < list.runs.size(); ++i) {
    const PolygonList::Run& part = file.parts[piece.parts[i]];
    list.runs[i] = {list.runs[i].first, part.material, part.has_uvs && has_uvs, part.has_normals,
                    file.smoothing_group ? list.runs[i].smoothing_group : kNoSmoothingGroup};
  }
  if (has_uvs) return list;
  // In a file without texture coordinates, 1/2 is written for 1//2.
  if (list.normals.size() < list.uvs.size()) list.normals.resize(list.uvs.size(), kNoIndex);
  for (std::size_t i = 0; i < list.uvs.size(); ++i) {
    if (list.normals[i] == kNoIndex) list.normals[i] = list.uvs[i];
  }
  discard(list.uvs);
  return list;
}

}  // namespace

PolygonMesh read_obj(ModelFile& model) {
  const int threads = model.context.options.threads;
  ModelStream stream(model.path, model.context.sources);
  check_wavefront_start(stream.peek(512));
  ObjFile file;
  stream.parse_pieces(
      threads, true,
      [](std::string_view text) { return ModelStream::Cut{size_of_whole_statements(text)}; },
      ObjParser(file));
  check_highest_numbers(file);
  for (const ObjPiece& piece : file.pieces) {
    for (const std::size_t part : piece.faulty_parts[1]) file.parts[part].has_uvs = false;
    for (const std::size_t part : piece.faulty_parts[2]) file.parts[part].has_normals = false;
    if (!piece.faulty_parts[1].empty() || !piece.faulty_parts[2].empty())
      model.leave_out("the vt or vn of parts that count back past the first");
    for (const std::string_view what : piece.left_out) model.leave_out(std::string(what));
  }

  PolygonMesh mesh;
  mesh.materials = read_obj_materials(file.names, model);
  for (const PolygonList::Run& part : file.parts) {
    if ((!part.has_uvs || file.counts[1] == 0) &&
        mesh.materials[part.material].material.extended.has_pattern())
      model.note("some faces lack the texture coordinates (vt) for their material's images");
  }
  mesh.vertices = joined_vertices(std::move(file.vertices), threads);
  mesh.lists.resize(file.pieces.size());
  parallel_for(threads, mesh.lists.size(), 1,
               [&](std::size_t i) { mesh.lists[i] = finished_list(file.pieces[i], file); });
  return mesh;
}

}  // namespace mpitrace
