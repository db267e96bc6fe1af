// Reads the .dat format of John Stone's Tachyon, which VMD exports (docs/tachyon.md).

#include <algorithm>

#include "common/formats/file_stack.h"
#include "common/formats/readers.h"
#include "common/formats/scene_piece.h"
#include "common/formats/tachyon/directives.h"
#include "common/formats/tachyon/shapes.h"
#include "common/formats/text/text_position.h"

namespace mpitrace {
namespace {

struct ShapeStatement {
  std::string_view keyword;
  void (TachyonShapes::*read)(TachyonWords&, SourceSpan);
};

// The search is linear, so keywords that files have by the million come first.
constexpr std::array<ShapeStatement, 11> kShapeStatements = {{
    {"Sphere", &TachyonShapes::sphere},
    {"FCylinder", &TachyonShapes::finite_cylinder},
    {"STri", &TachyonShapes::smooth_triangle},
    {"VCSTri", &TachyonShapes::coloured_triangle},
    {"Tri", &TachyonShapes::triangle},
    {"Ring", &TachyonShapes::ring},
    {"VertexArray", &TachyonShapes::vertex_array},
    {"Cylinder", &TachyonShapes::infinite_cylinder},
    {"PolyCylinder", &TachyonShapes::cylinder_chain},
    {"Plane", &TachyonShapes::plane},
    {"Box", &TachyonShapes::box},
}};

struct TachyonPiece : ScenePiece {
  TachyonPiece(const ReadOptions& options, std::string_view text, ShapeBlock& scratch,
               const TachyonTextures& all_textures, const TachyonShapes& all_shapes)
      : ScenePiece(options, text, scratch),
        textures(context, all_textures),
        shapes(context, textures, all_shapes) {}

  TachyonTextures textures;
  TachyonShapes shapes;
};

// Returns an offset outside all words and comments, at least `bytes` before the end, or else 0.
std::size_t gap_before_last(std::string_view text, std::size_t bytes) {
  text.remove_suffix(std::min(text.size(), bytes));
  const std::size_t start = size_of_whole_lines(text);
  const std::string_view line = text.substr(start);
  const bool is_plain = line.find('#') == SourceSpan::npos && line.find('"') == SourceSpan::npos;
  return is_plain ? start + (line.find_last_of(" \t") + 1) : start;
}

// Returns the offset of the last line that starts with VertexArray, or else 0.
std::size_t last_vertex_array(std::string_view text) {
  std::size_t last = 0;
  for (std::size_t at = 0; (at = text.find("VertexArray", at + 1)) != SourceSpan::npos;) {
    if (text[at - 1] == '\n' || text[at - 1] == '\r') last = at;
  }
  return last;
}

class TachyonReader {
 public:
  TachyonReader(const SourceFile& file, ReadContext& context)
      : context_(context),
        files_(context, file, cut_tachyon,
               context.options.as_tachyon ? CurrentFolder::kFirst : CurrentFolder::kLast),
        images_(context, files_),
        textures_(context, images_),
        shapes_(context, textures_),
        directives_(context, textures_) {}

  void read(TextStream& stream) {
    TachyonWords words(stream);
    Diagnostics& diagnostics = context_.diagnostics;
    if (!words.accept("Begin_Scene"))
      return diagnostics.error(words.peek(), "a Tachyon scene starts with Begin_Scene");
    read_statements(words);
    if (!has_ended_ && !diagnostics.has_errors())
      diagnostics.error(words.next(), "the file ends without End_Scene; is it cut short?");
    directives_.finish(files_.top().start);
  }

 private:
  struct Statement {
    std::string_view keyword;
    void (*read)(TachyonReader&, TachyonWords&, SourceSpan);
  };

  template <void (TachyonShapes::*kRead)(TachyonWords&, SourceSpan)>
  static void shape(TachyonReader& self, TachyonWords& words, SourceSpan place) {
    (self.shapes_.*kRead)(words, place);
  }
  template <void (TachyonDirectives::*kRead)(TachyonWords&, SourceSpan)>
  static void directive(TachyonReader& self, TachyonWords& words, SourceSpan place) {
    (self.directives_.*kRead)(words, place);
  }
  template <void (TachyonTextures::*kRead)(TachyonWords&)>
  static void texture(TachyonReader& self, TachyonWords& words, SourceSpan /*place*/) {
    (self.textures_.*kRead)(words);
  }
  static void end(TachyonReader& self, TachyonWords& /*words*/, SourceSpan /*place*/) {
    self.has_ended_ = true;
  }
  static void include(TachyonReader& self, TachyonWords& words, SourceSpan /*place*/) {
    self.files_.include(words.next(), [&](TextStream& stream) {
      TachyonWords included(stream);
      self.read_statements(included);
    });
    // End_Scene in an included file ends only that file.
    self.has_ended_ = false;
  }
  static void begin(TachyonReader& /*self*/, TachyonWords& /*words*/, SourceSpan place) {
    throw SyntaxError(place, "a second Begin_Scene");
  }
  static void image(TachyonReader& self, TachyonWords& words, SourceSpan place) {
    self.read_or_skip(words, place, [&] { self.images_.define(words); });
  }
  static void triangle_file(TachyonReader& self, TachyonWords& words, SourceSpan place) {
    self.read_or_skip(words, place, [&] { self.shapes_.triangle_file(words, place, self.files_); });
  }
  // Under --skip-unknown, an image or a file of triangles that cannot be read is only a warning.
  void read_or_skip(TachyonWords& words, SourceSpan keyword, const auto& read) {
    try {
      read();
    } catch (const LimitError&) {
      throw;
    } catch (const SyntaxError& error) {
      if (!context_.options.skip_unknown) throw;
      context_.diagnostics.warn(
          error.place, fmt::format("{}; the rest of this {} is left out", error.what(), keyword));
      skip_statement(words);
    }
  }

  // These three are left out. They are parsed all the same, since a name in one may be a keyword.
  static void volume(TachyonReader& self, TachyonWords& words, SourceSpan place) {
    self.leave_out(place);
    for (const char* keyword : {"Min", "Max", "Dim"}) words.vector_after(keyword);
    words.expect("File");
    words.next();
    self.textures_.read(words);
  }
  static void landscape(TachyonReader& self, TachyonWords& words, SourceSpan place) {
    self.leave_out(place);
    for (const char* keyword : {"Res", "Scale"}) {
      words.number_after(keyword);
      words.number(keyword);
    }
    words.vector_after("Center");
    self.textures_.read(words);
  }
  static void mgf_file(TachyonReader& self, TachyonWords& words, SourceSpan place) {
    self.leave_out(place);
    words.next();
  }
  void leave_out(SourceSpan keyword) {
    context_.report_unsupported(keyword, in_quotes(keyword), "it is left out");
  }

  static constexpr std::array<Statement, 22> kStatements = {{
      {"Start_ClipGroup", shape<&TachyonShapes::start_clip_group>},
      {"End_ClipGroup", shape<&TachyonShapes::end_clip_group>},
      {"TexDef", texture<&TachyonTextures::define>},
      {"TexAlias", texture<&TachyonTextures::alias>},
      {"ImageDef", image},
      {"TPolyFile", triangle_file},
      {"Resolution", directive<&TachyonDirectives::resolution>},
      {"Camera", directive<&TachyonDirectives::camera>},
      {"Shader_Mode", directive<&TachyonDirectives::shader_mode>},
      {"Sky_Light", directive<&TachyonDirectives::sky_light>},
      {"Light", directive<&TachyonDirectives::point_light>},
      {"SpotLight", directive<&TachyonDirectives::spot_light>},
      {"Directional_Light", directive<&TachyonDirectives::directional_light>},
      {"Background", directive<&TachyonDirectives::background>},
      {"Background_Gradient", directive<&TachyonDirectives::gradient>},
      {"Fog", directive<&TachyonDirectives::fog>},
      {"Include", include},
      {"Begin_Scene", begin},
      {"End_Scene", end},
      {"ScalarVol", volume},
      {"Scape", landscape},
      {"MGFFile", mgf_file},
  }};

  void skip_statement(TachyonWords& words) const {
    const auto starts_statement = [&](SourceSpan word) {
      // Once the picture has its size, a Resolution is more likely that of what is being skipped.
      if (equal_ignoring_case(word, "Resolution")) return context_.resolution_place.empty();
      return word.empty() || find_keyword(kShapeStatements, word) != nullptr ||
             find_keyword(kStatements, word) != nullptr;
    };
    SourceSpan word = words.next();
    for (; !starts_statement(word); word = words.next()) words.forget_within_statement();
    words.return_to(word);
  }

  // Reads the shapes with which the text starts.
  TextStream::Merge parse_piece(std::string_view text, ShapeBlock& scratch) {
    const auto piece =
        std::make_shared<TachyonPiece>(context_.options, text, scratch, textures_, shapes_);
    TachyonWords words(text);
    SourceSpan word = words.next();
    piece->context.try_read([&] {
      for (; const ShapeStatement* shape = find_keyword(kShapeStatements, word);
           word = words.next())
        (piece->shapes.*shape->read)(words, word);
    });
    if (!piece->finish(scratch)) return {};
    const std::size_t used = word.empty() ? text.size() : word.data() - text.data();
    return [this, piece, used]() -> std::size_t {
      if (!piece->fits_in(context_)) return 0;
      piece->merge_into(context_, textures_.merge(piece->textures));
      return used;
    };
  }

  void read_statements(TachyonWords& words) {
    const TextStream::Parse parse = [this, scratch = ShapeBlock()](std::string_view text) mutable {
      return parse_piece(text, scratch);
    };
    while (!has_ended_ && !context_.diagnostics.is_full()) {
      if (words.is_at_cut()) words.parse_in_parallel(parse);
      const SourceSpan keyword = words.next();
      if (keyword.empty()) return words.return_to(keyword);
      words.start_statement();
      if (!context_.try_read([&] { read_statement(words, keyword); })) skip_statement(words);
    }
  }

  void read_statement(TachyonWords& words, SourceSpan keyword) {
    if (const ShapeStatement* statement = find_keyword(kShapeStatements, keyword))
      return (shapes_.*statement->read)(words, keyword);
    if (const Statement* statement = find_keyword(kStatements, keyword))
      return statement->read(*this, words, keyword);
    if (looks_numeric(keyword))
      throw SyntaxError(keyword, "the statement before has too many numbers");
    context_.report_unknown(keyword, "keyword", keywords_of(kShapeStatements, kStatements));
    skip_statement(words);
  }

  ReadContext& context_;
  FileStack files_;
  TachyonImages images_;
  TachyonTextures textures_;
  TachyonShapes shapes_;
  TachyonDirectives directives_;
  bool has_ended_ = false;
};

}  // namespace

// A piece can be read apart from the others only if it starts and ends with a shape's statement.
std::size_t cut_tachyon(std::string_view text) {
  constexpr std::size_t kLongestUsualStatement = 1024;
  const std::size_t gap = gap_before_last(text, kLongestUsualStatement);
  Tokenizer tokens(text.substr(gap), TachyonWords::kSyntax);
  std::size_t last_word = 0;
  std::size_t last_shape = 0;
  for (SourceSpan word = tokens.next(); !word.empty(); word = tokens.next()) {
    // This may be the start of a Unicode space.
    if (static_cast<unsigned char>(word[0]) >= 0x80U) continue;
    last_word = word.data() - text.data();
    if (word.end() != text.end() && find_keyword(kShapeStatements, word) != nullptr)
      last_shape = last_word;
  }
  if (last_shape == 0) last_shape = last_vertex_array(text);
  if (last_shape > 0) return last_shape;
  return last_word > 0 ? last_word : std::max(gap, size_of_whole_lines(text));
}

void read_tachyon(TextStream& stream, ReadContext& context) {
  TachyonReader(stream.file(), context).read(stream);
}

}  // namespace mpitrace
