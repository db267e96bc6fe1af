// Reads text and binary PLY files (docs/meshes.md).

#include "common/formats/assets/model_materials.h"
#include "common/formats/assets/model_readers.h"
#include "common/formats/assets/ply_values.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {
namespace {

// Finds the whole records at the start of each piece of a binary file.
class PlyCutter {
 public:
  explicit PlyCutter(const PlyHeader& header) : header_(header) {}

  ModelStream::Cut operator()(std::string_view bytes) {
    ModelStream::Cut cut;
    while (next_ < header_.records()) {
      const PlyElement& element = header_.element_of(next_);
      const std::string_view rest = bytes.substr(cut.size);
      const std::size_t size = measure(element, rest);
      if (size > rest.size()) return cut;
      // Records with the same list lengths have the same size, and most files have few changes.
      const std::size_t most = std::min(element.end_record - next_, rest.size() / size);
      std::size_t alike = count_bytes_.empty() ? most : 1;
      const auto is_alike = [&](std::size_t at) { return rest[alike * size + at] == rest[at]; };
      while (alike < most && std::ranges::all_of(count_bytes_, is_alike)) ++alike;
      cut.size += alike * size;
      cut.records += alike;
      next_ += alike;
    }
    // Bytes after the last record are ignored.
    return {bytes.size(), cut.records};
  }

 private:
  // Returns the size of the first record, or some larger size than that of `bytes`.
  std::size_t measure(const PlyElement& element, std::string_view bytes) {
    count_bytes_.clear();
    std::size_t size = 0;
    for (const PlyProperty& property : element.properties) {
      std::uint64_t count = 1;
      if (property.count_type) {
        const std::size_t end = size + size_of(*property.count_type);
        if (end > bytes.size()) return end;
        count = PlyBinary(&bytes[size], header_.format).take_count(*property.count_type);
        while (size < end) count_bytes_.push_back(size++);
      }
      size += count * size_of(property.type);
    }
    return size;
  }

  const PlyHeader& header_;
  std::uint64_t next_ = 0;
  // These are the offsets of the bytes that give the measured record's list lengths.
  std::vector<std::size_t> count_bytes_;
};

// The polygons of one piece of the file.
struct PlyPiece {
  std::vector<PolygonList> faces;
  std::vector<PolygonList> strips;
  bool has_alpha = false;
};

// What the pieces so far have held.
struct PlyBody {
  std::deque<PlyPiece> pieces;
  std::deque<VertexArrays> vertices;
  std::uint64_t records = 0;
  // A text file's last record so far is on this line.
  std::size_t last_line = 0;
};

// Parses pieces. Its arrays are reused, so that they need not grow again.
class PlyParser {
 public:
  PlyParser(const PlyHeader& header, PlyBody& body) : header_(header), body_(body) {}

  void operator()(ModelStream::Piece& piece) {
    if (header_.format != PlyHeader::Format::kText) {
      PlyBinary values(piece.bytes().data(), header_.format);
      read_records(piece, piece.records(), nullptr, values);
      return;
    }
    std::size_t records = 0;
    const char* last = nullptr;
    PlyText lines(piece.bytes());
    for (std::string_view word; !(word = lines.begin_record()).empty(); lines.skip_record()) {
      ++records;
      last = word.data();
    }
    PlyText values(piece.bytes());
    if (!read_records(piece, records, last, values)) return;
    if (const std::string_view word = values.begin_record(); to_number(word))
      throw LineError(word, "the header announces fewer lines");
  }

 private:
  using Property = PlyProperty;

  // Returns whether the piece is the first with more than the header's records.
  template <class Values>
  bool read_records(ModelStream::Piece& piece, std::size_t count, const char* last_record,
                    Values& values) {
    PlyPiece* kept = nullptr;
    VertexArrays* kept_vertices = nullptr;
    std::uint64_t first = 0;
    piece.in_turn([&] {
      kept = &body_.pieces.emplace_back();
      kept_vertices = &body_.vertices.emplace_back();
      first = std::exchange(body_.records, body_.records + count);
      if (last_record != nullptr) body_.last_line = piece.line_at(last_record);
    });
    vertices_.clear();
    const std::uint64_t end = std::min(first + count, header_.records());
    for (std::uint64_t record = first; record < end;) {
      const PlyElement& element = header_.element_of(record);
      const bool has_colours = element.has(Property::kRed, Property::kBlue);
      if (has_colours) full_colour_ = full_colour_of(element);
      const bool has_alpha = has_colours && element.has(Property::kAlpha, Property::kAlpha);
      for (const auto stop = std::min(end, element.end_record); record < stop; ++record) {
        read_record(element, values);
        // Many programs write 0 where they have no alpha.
        if (const double alpha = values_[Property::kAlpha];
            has_alpha && alpha > 0 && alpha < full_colour_)
          kept->has_alpha = true;
        if (element.role == PlyElement::kVertices && has_points_) add_vertex(has_colours);
        if (element.role == PlyElement::kFaces) add_face(has_colours && !has_vertex_colours_);
        if (element.role == PlyElement::kStrips) add_strips(kept->strips);
      }
      keep_list(element.role == PlyElement::kFaces ? kept->faces : kept->strips);
    }
    *kept_vertices = vertices_;
    return first <= header_.records() && first + count > header_.records();
  }

  template <class Values>
  void read_record(const PlyElement& element, Values& values) {
    values.begin_record();
    corners_.clear();
    corner_uvs_.clear();
    for (const Property& property : element.properties) {
      if (!property.count_type) {
        values_[property.role] = values.take(property.type);
        continue;
      }
      for (std::uint64_t left = values.take_count(*property.count_type); left > 0; --left) {
        const double value = values.take(property.type);
        if (property.role == Property::kCorners) corners_.push_back(value);
        if (property.role == Property::kCornerUvs) corner_uvs_.push_back(value);
      }
    }
    values.end_record(element);
  }

  static float full_colour_of(const PlyElement& element) {
    const PlyType type =
        std::ranges::find(element.properties, Property::kRed, &Property::role)->type;
    return type >= PlyType::kFloat ? 1 : (size_of(type) == 2 ? 65535 : 255);
  }

  Vec3 vector_at(Property::Role first) const {
    return {values_[first], values_[first + 1], values_[first + 2]};
  }

  Rgb colour() const { return to_rgb(vector_at(Property::kRed) / full_colour_); }

  void add_vertex(bool has_colour) {
    vertices_.points.push_back(vector_at(Property::kX));
    if (has_colour) vertices_.colours.push_back(colour());
    if (has_normals_)
      vertices_.normals.push_back(VertexArrays::normal_of(vector_at(Property::kNormalX)));
    if (has_vertex_uvs_)
      vertices_.uvs.push_back(VertexArrays::uv_of(values_[Property::kU], values_[Property::kV]));
  }

  void add_corner(double number) {
    const bool is_index =
        number >= 0 && number < kNoIndex && static_cast<std::uint32_t>(number) == number;
    list_.points.push_back(is_index ? static_cast<std::uint32_t>(number) : kNoIndex);
  }

  void add_face(bool has_colour) {
    for (std::size_t i = 0; i < corners_.size() && 2 * i + 1 < corner_uvs_.size(); ++i) {
      list_.corner_uvs.resize(list_.points.size() + i, Uv{});
      // NaN would mean that the corner has the vertex's coordinates.
      const double u = std::isnan(corner_uvs_[2 * i]) ? HUGE_VAL : corner_uvs_[2 * i];
      list_.corner_uvs.push_back(VertexArrays::uv_of(u, corner_uvs_[2 * i + 1]));
    }
    for (const double number : corners_) add_corner(number);
    list_.end_polygon(corners_.size());
    if (has_colour) list_.colours.push_back(colour());
  }

  // Adds triangle strips, reversing every second triangle. An index of -1 starts another strip.
  void add_strips(std::vector<PolygonList>& lists) {
    std::size_t length = 0;
    for (std::size_t i = 0; i < corners_.size(); ++i) {
      length = corners_[i] == -1 ? 0 : length + 1;
      // Strips are joined by triangles that repeat a corner.
      if (length < 3 || corners_[i] == corners_[i - 1] || corners_[i - 1] == corners_[i - 2] ||
          corners_[i] == corners_[i - 2])
        continue;
      for (const std::size_t at : {i - 1 - length % 2, i - 2 + length % 2, i})
        add_corner(corners_[at]);
      list_.end_polygon(3);
      if (list_.is_full()) keep_list(lists);
    }
  }

  void keep_list(std::vector<PolygonList>& lists) {
    if (list_.sizes.empty()) return;
    list_.runs.push_back({.has_uvs = has_vertex_uvs_ || has_face_uvs_});
    lists.push_back(list_);
    list_.clear();
  }

  const PlyHeader& header_;
  PlyBody& body_;
  const PlyElement& vertex_element_ = header_.element(PlyElement::kVertices);
  bool has_points_ = vertex_element_.has(Property::kX, Property::kZ);
  bool has_normals_ = vertex_element_.has(Property::kNormalX, Property::kNormalZ);
  bool has_vertex_colours_ = vertex_element_.has(Property::kRed, Property::kBlue);
  bool has_vertex_uvs_ = vertex_element_.has(Property::kU, Property::kV);
  bool has_face_uvs_ =
      header_.element(PlyElement::kFaces).has(Property::kCornerUvs, Property::kCornerUvs);
  float full_colour_ = 1;
  // These three hold the current record.
  std::array<double, Property::kUnused + 1> values_{};
  UninitializedVector<double> corners_;
  std::vector<double> corner_uvs_;
  VertexArrays vertices_;
  PolygonList list_;
};

void check_ply_roles(const PlyHeader& header) {
  for (const PlyElement::Role role : {PlyElement::kFaces, PlyElement::kStrips}) {
    const PlyElement& element = header.element(role);
    if (element.count > 0 && !element.has(PlyProperty::kCorners, PlyProperty::kCorners))
      throw InputError("its faces have no list named vertex_indices");
  }
  if (!header.element(PlyElement::kVertices).has(PlyProperty::kX, PlyProperty::kZ))
    throw InputError("it has no vertices with x, y and z");
}

}  // namespace

PolygonMesh read_ply(ModelFile& model) {
  ReadContext& context = model.context;
  ModelStream stream(model.path, context.sources);
  const PlyHeader header = read_ply_header([&](std::size_t size) { return stream.peek(size); });
  stream.skip(header.bytes);
  check_model_size(header.element(PlyElement::kVertices).count, "vertices");
  check_model_size(header.element(PlyElement::kFaces).count, "faces");
  const bool is_text = header.format == PlyHeader::Format::kText;
  const ModelStream::Cutter cut_text = [](std::string_view text) {
    return ModelStream::Cut{size_of_whole_lines(text)};
  };
  PlyBody body;
  body.last_line = header.last_line;
  stream.parse_pieces(context.options.threads, is_text, is_text ? cut_text : PlyCutter(header),
                      PlyParser(header, body));
  if (body.records < header.records()) {
    if (is_text) refuse_at_line(body.last_line, kPlyCutOff);
    throw InputError(kPlyCutOff);
  }
  check_ply_roles(header);

  PolygonMesh mesh;
  mesh.has_one_index = true;
  mesh.vertices = joined_vertices(std::move(body.vertices), context.options.threads);
  for (const auto lists : {&PlyPiece::faces, &PlyPiece::strips}) {
    for (PlyPiece& piece : body.pieces)
      std::ranges::move(piece.*lists, std::back_inserter(mesh.lists));
  }
  const std::array folder = {model.path.parent_path()};
  mesh.materials.emplace_back().material.extended.maps[kColourMap] =
      context.images.add_map({{load_model_image(header.image, folder, kColourMap, model)}});
  if (header.has_more_images) model.leave_out("images after its first");
  if (std::ranges::any_of(body.pieces, &PlyPiece::has_alpha)) model.leave_out("its colours' alpha");
  for (const PlyElement& element : header.elements) {
    if (element.count > 0 && (element.name == "edge" || element.name == "material"))
      model.leave_out(fmt::format("its {}s", element.name));
  }
  return mesh;
}

}  // namespace mpitrace
