// Reads text and binary STL files (docs/meshes.md).

#include <boost/endian/conversion.hpp>

#include "common/formats/assets/line_error.h"
#include "common/formats/assets/model_readers.h"
#include "common/formats/assets/model_stream.h"
#include "common/formats/text/text_check.h"
#include "common/formats/text/words.h"
#include "common/formats/tokenizer.h"

namespace mpitrace {
namespace {

constexpr std::size_t kStlTitleSize = 80;
constexpr std::size_t kStlHeaderSize = kStlTitleSize + sizeof(std::uint32_t);
constexpr std::size_t kStlFaceSize = 50;

struct StlFace {
  Vec3 normal;
  std::array<Vec3, 3> corners;
  std::optional<Rgb> colour;
};

// What the pieces so far have held.
struct StlFile {
  // Adds a piece's faces, and runs `step` in the piece's turn.
  void add(ModelStream::Piece& piece, std::span<const StlFace> faces, const auto& step) {
    VertexArrays own;
    PolygonList list;
    list.runs.emplace_back();
    RecentValues points(own.points, 3 * faces.size());
    RecentValues normals(own.normals, faces.size());
    for (const StlFace& face : faces) {
      if (Triangle{face.corners}.area_vector() == Vec3{}) continue;
      // Adding zero turns -0 into 0.
      for (const Vec3& corner : face.corners)
        list.points.push_back(points.index_of(corner + Vec3{}));
      if (face.normal != Vec3{}) {
        list.normals.resize(list.points.size() - 3, kNoIndex);
        list.normals.resize(list.points.size(),
                            normals.index_of(VertexArrays::normal_of(face.normal)));
      }
      if (face.colour) {
        list.colours.resize(list.sizes.size(), default_colour);
        list.colours.push_back(*face.colour);
      }
      list.end_polygon(3);
    }
    PolygonList* kept = nullptr;
    std::uint32_t first_point = 0;
    std::uint32_t first_normal = 0;
    piece.in_turn([&] {
      step();
      first_point = std::exchange(point_count, point_count + own.points.size());
      first_normal = std::exchange(normal_count, normal_count + own.normals.size());
      check_model_size(point_count, "vertices");
      check_model_size(normal_count, "triangles");
      kept = &lists.emplace_back();
      vertices.push_back(std::move(own));
    });
    for (std::uint32_t& index : list.points) index += first_point;
    for (std::uint32_t& index : list.normals) index += index == kNoIndex ? 0 : first_normal;
    *kept = list;
  }

  // If some faces have a colour, the others have this one.
  Rgb default_colour = Rgb::grey(0.6F);
  // This is set if the title gives the default colour, which then also serves if no face has one.
  bool is_materialise = false;
  std::atomic<bool> has_colours = false;
  std::deque<VertexArrays> vertices;
  std::deque<PolygonList> lists;
  std::size_t point_count = 0;
  std::size_t normal_count = 0;
};

bool is_text_stl(std::string_view head) {
  // A binary file may also start with "solid", but has a zero byte in its face count or soon after.
  return head.find('\0') == std::string::npos &&
         equal_ignoring_case(Tokenizer(head, {}).next().substr(0, 5), "solid");
}

[[noreturn]] void refuse_stl_as_cut_off() {
  throw InputError("it is cut off: no 'endsolid' follows its last face");
}

// Returns the size of the text up to the last "endloop" that is sure to be a word, or 0.
std::size_t size_of_whole_faces(std::string_view text) {
  constexpr std::string_view kWord = "endloop";
  const auto is_line_end = [](char letter) { return letter == '\n' || letter == '\r'; };
  const auto is_white_space = [&](char letter) {
    return letter == ' ' || letter == '\t' || is_line_end(letter);
  };
  for (std::size_t end = text.size(); end-- > kWord.size() + 1;) {
    const std::size_t start = end - kWord.size();
    if (!is_white_space(text[end]) || !is_white_space(text[start - 1]) ||
        !equal_ignoring_case(text.substr(start, kWord.size()), kWord))
      continue;
    // It may be in a comment or in quotes.
    const std::size_t mark = text.find_last_of("#/\"\r\n", start);
    if (mark == std::string_view::npos || is_line_end(text[mark])) return end;
    end = mark + 1;
  }
  return 0;
}

// Parses one piece of a text file, which is in lower case.
class StlText {
 public:
  explicit StlText(const ModelStream::Piece& piece)
      : file_end_(piece.is_last() ? piece.bytes().end() : nullptr),
        tokens_(piece.bytes(), {.hash_comments = false}) {}

  // Returns whether "solid" or "endsolid" follows the last face, if the piece has either.
  std::optional<bool> read(std::vector<StlFace>& faces) {
    std::optional<bool> is_closed;
    // Names and comments, which may contain any words, can appear between faces.
    for (std::string_view word = next_word(); !word.empty(); word = next_word()) {
      if (word == "facet") {
        const std::string_view next = tokens_.next();
        if (next != "normal") tokens_.return_to(next);
        if (next != "normal" && next != "outer") continue;
        faces.push_back(take_face(next == "normal"));
        is_closed = false;
      } else if (word == "endloop") {
        throw LineError(word, "this face has no 'facet'");
      } else if (word.find("solid") != std::string_view::npos) {
        is_closed = true;
      }
    }
    return is_closed;
  }

 private:
  // A # inside a word starts no comment, since Windows prints NaN as 1.#IND.
  std::string_view next_word() {
    std::string_view word = tokens_.next();
    for (; word.starts_with('#'); word = tokens_.next()) tokens_.skip_line();
    return word;
  }

  // Returns the next word of a face. If the file ends with that word, it is truncated.
  std::string_view take_word() {
    const std::string_view word = next_word();
    if (word.empty() || word.end() == file_end_) refuse_stl_as_cut_off();
    return word;
  }

  void expect(std::string_view keyword) {
    const std::string_view word = take_word();
    if (word != keyword) throw LineError(word, fmt::format("'{}' should come here", keyword));
  }

  double take_value(bool is_needed) {
    if (double plain = 0; tokens_.take_number(plain, -HUGE_VAL, HUGE_VAL)) return plain;
    const std::optional<double> number = to_number_in_any_locale(take_word());
    if (!number && is_needed) throw LineError(tokens_.here(), "a vertex takes three numbers");
    return number.value_or(0);
  }

  StlFace take_face(bool has_normal) {
    StlFace face;
    if (has_normal) face.normal = {take_value(false), take_value(false), take_value(false)};
    expect("outer");
    expect("loop");
    for (Vec3& corner : face.corners) {
      expect("vertex");
      corner = {take_value(true), take_value(true), take_value(true)};
    }
    expect("endloop");
    return face;
  }

  const char* file_end_;
  Tokenizer tokens_;
};

void read_text_stl(ModelStream& stream, int threads, StlFile& file) {
  bool is_closed = true;
  // With fewer faces, a piece's arrays would be too small to have pages of their own.
  stream.set_piece_size(4 * ModelStream::kPieceBytes);
  stream.parse_pieces(
      threads, true,
      [](std::string_view text) { return ModelStream::Cut{size_of_whole_faces(text)}; },
      [&, faces = std::vector<StlFace>()](ModelStream::Piece& piece) mutable {
        for (char& letter : piece.writable_bytes()) letter = lower_letter(letter);
        faces.clear();
        const std::optional<bool> ends_closed = StlText(piece).read(faces);
        file.add(piece, faces, [&] { is_closed = ends_closed.value_or(is_closed); });
      });
  if (!is_closed) refuse_stl_as_cut_off();
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

StlFace binary_stl_face(const unsigned char* bytes, bool is_materialise) {
  const auto vector = [&](std::size_t i) {
    const auto at = [&](std::size_t axis) {
      return std::bit_cast<float>(boost::endian::load_little_u32(bytes + 4 * (3 * i + axis)));
    };
    return Vec3{at(0), at(1), at(2)};
  };
  StlFace face{vector(0), {vector(1), vector(2), vector(3)}, {}};
  // A set top bit marks a colour, but in Materialise's files a clear one does, and red comes last.
  // Exporters write 0 for no colour under both conventions.
  const unsigned mark = boost::endian::load_little_u16(bytes + kStlFaceSize - 2);
  if (mark == 0 || (mark >> 15U != 0) == is_materialise) return face;
  const auto level = [&](unsigned shift) { return static_cast<float>(mark >> shift & 31U) / 31; };
  face.colour = {level(is_materialise ? 0 : 10), level(5), level(is_materialise ? 10 : 0)};
  return face;
}

void read_binary_stl(ModelStream& stream, int threads, StlFile& file) {
  const std::string_view header = stream.peek(kStlHeaderSize);
  if (header.size() < kStlHeaderSize) throw InputError("it is no STL file, or is cut off");
  const std::uint32_t announced =
      boost::endian::load_little_u32(unsigned_bytes(header) + kStlTitleSize);
  constexpr std::string_view kColourKey = "COLOR=";
  if (const auto key = header.substr(0, kStlTitleSize).find(kColourKey); key != std::string::npos) {
    const unsigned char* const levels = unsigned_bytes(header) + key + kColourKey.size();
    file.default_colour =
        to_rgb({1.0 * levels[0], 1.0 * levels[1], 1.0 * levels[2]}) * (1.0F / 255);
    file.is_materialise = true;
  }
  const std::string title(header.substr(0, kStlTitleSize));
  stream.skip(kStlHeaderSize);
  std::size_t present = 0;
  stream.parse_pieces(
      threads, false,
      [&](std::string_view bytes) {
        const std::size_t count = bytes.size() / kStlFaceSize;
        present += count;
        // A file that was written to a pipe has a face count of 0. One with a wrong count is only
        // counted, since it may be a large file of another kind.
        return ModelStream::Cut{count * kStlFaceSize,
                                announced == 0 || present <= announced ? count : 0};
      },
      [&, faces = std::vector<StlFace>()](ModelStream::Piece& piece) mutable {
        faces.clear();
        for (std::size_t i = 0; i < piece.records(); ++i)
          faces.push_back(binary_stl_face(unsigned_bytes(piece.bytes()) + i * kStlFaceSize,
                                          file.is_materialise));
        if (std::ranges::any_of(faces, [](const StlFace& face) { return face.colour.has_value(); }))
          file.has_colours = true;
        file.add(piece, faces, [] {});
      });
  if (announced == present || announced == 0) return;
  refuse_utf16(title);
  throw InputError(
      fmt::format("as binary STL it announces {} faces, but holds {}", announced, present));
}

}  // namespace

PolygonMesh read_stl(ModelFile& model) {
  constexpr std::size_t kHeadSize = 512;
  const int threads = model.context.options.threads;
  ModelStream stream(model.path, model.context.sources);
  StlFile file;
  is_text_stl(stream.peek(kHeadSize).substr(0, kHeadSize)) ? read_text_stl(stream, threads, file)
                                                           : read_binary_stl(stream, threads, file);
  PolygonMesh mesh;
  mesh.materials.emplace_back();
  if (file.is_materialise && !file.has_colours && file.default_colour != Rgb{})
    mesh.materials[0].colour = file.default_colour;
  mesh.vertices = joined_vertices(std::move(file.vertices), threads);
  const auto& points = mesh.vertices.points;
  const auto firsts =
      first_equals(threads, points.size(), [&](std::size_t i) { return points[i]; });
  mesh.lists.resize(file.lists.size());
  parallel_for(threads, mesh.lists.size(), 1, [&](std::size_t i) {
    PolygonList& list = mesh.lists[i] = std::move(file.lists[i]);
    for (std::uint32_t& index : list.points) index = firsts[index];
    if (file.has_colours) list.colours.resize(list.sizes.size(), file.default_colour);
  });
  return mesh;
}

}  // namespace mpitrace
