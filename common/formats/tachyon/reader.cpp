// Reads the .dat format of John Stone's Tachyon, which VMD exports (docs/tachyon.md).

#include <algorithm>

#include "common/formats/file_stack.h"
#include "common/formats/readers.h"
#include "common/formats/tachyon/directives.h"
#include "common/formats/tachyon/shapes.h"

namespace mpitrace {
namespace {

class TachyonReader {
 public:
  TachyonReader(const SourceFile& file, ReadContext& context)
      : context_(context),
        files_(context.sources, file,
               context.options.as_tachyon ? CurrentFolder::kFirst : CurrentFolder::kLast),
        images_(context, files_),
        textures_(context, images_),
        shapes_(context.builder, textures_),
        directives_(context, textures_) {}

  void read() {
    TachyonWords words(files_.top().text);
    Diagnostics& diagnostics = context_.diagnostics;
    if (!words.accept("Begin_Scene"))
      return diagnostics.error(words.tokens().peek(), "a Tachyon scene starts with Begin_Scene");
    read_statements(words);
    if (!has_ended_ && !diagnostics.has_errors())
      diagnostics.error(words.tokens().next(), "the file ends without End_Scene; is it cut short?");
    directives_.finish(SourceSpan(files_.top().text).substr(0, 0));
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
    self.files_.include(words.tokens().next());
    TachyonWords included(self.files_.top().text);
    self.read_statements(included);
    self.files_.leave();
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
    words.tokens().next();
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
    words.tokens().next();
  }
  void leave_out(SourceSpan keyword) {
    context_.report_unsupported(keyword, in_quotes(keyword), "it is left out");
  }

  // The search is linear, so keywords that files have by the million come first.
  static constexpr std::array<Statement, 33> kStatements = {{
      {"Sphere", shape<&TachyonShapes::sphere>},
      {"FCylinder", shape<&TachyonShapes::finite_cylinder>},
      {"STri", shape<&TachyonShapes::smooth_triangle>},
      {"VCSTri", shape<&TachyonShapes::coloured_triangle>},
      {"Tri", shape<&TachyonShapes::triangle>},
      {"Ring", shape<&TachyonShapes::ring>},
      {"VertexArray", shape<&TachyonShapes::vertex_array>},
      {"Cylinder", shape<&TachyonShapes::infinite_cylinder>},
      {"PolyCylinder", shape<&TachyonShapes::cylinder_chain>},
      {"Plane", shape<&TachyonShapes::plane>},
      {"Box", shape<&TachyonShapes::box>},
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
      return word.empty() || find_keyword(kStatements, word) != nullptr;
    };
    SourceSpan word = words.tokens().next();
    while (!starts_statement(word)) word = words.tokens().next();
    words.tokens().return_to(word);
  }

  void read_statements(TachyonWords& words) {
    while (!has_ended_ && !context_.diagnostics.is_full()) {
      const SourceSpan keyword = words.tokens().next();
      if (keyword.empty()) return words.tokens().return_to(keyword);
      if (!context_.try_read([&] { read_statement(words, keyword); })) skip_statement(words);
    }
  }

  void read_statement(TachyonWords& words, SourceSpan keyword) {
    if (const Statement* statement = find_keyword(kStatements, keyword))
      return statement->read(*this, words, keyword);
    if (looks_numeric(keyword))
      throw SyntaxError(keyword, "the statement before has too many numbers");
    context_.report_unknown(keyword, "keyword", keywords_of(kStatements));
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

void read_tachyon(const SourceFile& file, ReadContext& context) {
  TachyonReader(file, context).read();
}

}  // namespace mpitrace
