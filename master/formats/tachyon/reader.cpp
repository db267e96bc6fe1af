#include <algorithm>

#include "master/formats/file_stack.h"
#include "master/formats/readers.h"
#include "master/formats/tachyon/shapes.h"
#include "master/formats/tachyon/stagecraft.h"

namespace mpitrace {
namespace {

class TachyonReader {
 public:
  TachyonReader(const SourceFile& file, Reading& reading)
      : reading_(reading),
        files_(reading.sources, file),
        textures_(reading),
        shapes_(reading.builder, textures_),
        stagecraft_(reading, textures_) {}

  void read() {
    TachyonWords words(files_.top().text);
    Diagnostics& diagnostics = reading_.diagnostics;
    if (!words.accept("Begin_Scene"))
      return diagnostics.error(words.tokens().peek(), "a Tachyon scene starts with Begin_Scene");
    read_statements(words);
    if (!has_ended_ && !diagnostics.has_errors())
      diagnostics.error(words.tokens().next(), "the file ends without End_Scene; is it cut short?");
    stagecraft_.finish(Place(files_.top().text).substr(0, 0));
  }

 private:
  struct Statement {
    std::string_view keyword;
    void (*read)(TachyonReader&, TachyonWords&, Place);
  };

  template <void (TachyonShapes::*kRead)(TachyonWords&, Place)>
  static void shape(TachyonReader& self, TachyonWords& words, Place place) {
    (self.shapes_.*kRead)(words, place);
  }
  template <void (TachyonStagecraft::*kRead)(TachyonWords&, Place)>
  static void stage(TachyonReader& self, TachyonWords& words, Place place) {
    (self.stagecraft_.*kRead)(words, place);
  }
  template <void (TachyonTextures::*kRead)(TachyonWords&)>
  static void texture(TachyonReader& self, TachyonWords& words, Place /*place*/) {
    (self.textures_.*kRead)(words);
  }
  static void end(TachyonReader& self, TachyonWords& /*words*/, Place /*place*/) {
    self.has_ended_ = true;
  }
  static void include(TachyonReader& self, TachyonWords& words, Place /*place*/) {
    self.files_.include(words.tokens().next());
    TachyonWords included(self.files_.top().text);
    self.read_statements(included);
    self.files_.leave();
    self.has_ended_ = false;
  }
  static void begin(TachyonReader& /*self*/, TachyonWords& /*words*/, Place place) {
    throw SyntaxError(place, "a second Begin_Scene");
  }
  static void unsupported(TachyonReader& self, TachyonWords& words, Place place) {
    self.reading_.meet_unsupported(place, in_quotes(place), "it is left out");
    skip_statement(words);
  }

  // Those that files have by the million come first.
  static constexpr std::array<Statement, 33> kStatements = {{
      {"Sphere", shape<&TachyonShapes::sphere>},
      {"FCylinder", shape<&TachyonShapes::finite_cylinder>},
      {"STri", shape<&TachyonShapes::smooth_triangle>},
      {"VCSTri", shape<&TachyonShapes::coloured_triangle>},
      {"Tri", shape<&TachyonShapes::triangle>},
      {"Ring", shape<&TachyonShapes::ring>},
      {"VertexArray", shape<&TachyonShapes::vertex_array>},
      {"Cylinder", shape<&TachyonShapes::endless_cylinder>},
      {"PolyCylinder", shape<&TachyonShapes::cylinder_chain>},
      {"Plane", shape<&TachyonShapes::plane>},
      {"Box", shape<&TachyonShapes::box>},
      {"Start_ClipGroup", shape<&TachyonShapes::start_clip_group>},
      {"End_ClipGroup", shape<&TachyonShapes::end_clip_group>},
      {"TexDef", texture<&TachyonTextures::define>},
      {"TexAlias", texture<&TachyonTextures::alias>},
      {"Resolution", stage<&TachyonStagecraft::resolution>},
      {"Camera", stage<&TachyonStagecraft::camera>},
      {"Shader_Mode", stage<&TachyonStagecraft::shader_mode>},
      {"Sky_Light", stage<&TachyonStagecraft::sky_light>},
      {"Light", stage<&TachyonStagecraft::point_light>},
      {"SpotLight", stage<&TachyonStagecraft::spot_light>},
      {"Directional_Light", stage<&TachyonStagecraft::directional_light>},
      {"Background", stage<&TachyonStagecraft::background>},
      {"Background_Gradient", stage<&TachyonStagecraft::gradient>},
      {"Fog", stage<&TachyonStagecraft::fog>},
      {"Include", include},
      {"Begin_Scene", begin},
      {"End_Scene", end},
      {"ScalarVol", unsupported},
      {"Scape", unsupported},
      {"ImageDef", unsupported},
      {"TPolyFile", unsupported},
      {"MGFFile", unsupported},
  }};

  static void skip_statement(TachyonWords& words) {
    Place word = words.tokens().next();
    while (!word.empty() && find_keyword(kStatements, word) == nullptr)
      word = words.tokens().next();
    words.tokens().return_to(word);
  }

  void read_statements(TachyonWords& words) {
    while (!has_ended_ && !reading_.diagnostics.is_full()) {
      const Place keyword = words.tokens().next();
      if (keyword.empty()) return words.tokens().return_to(keyword);
      if (!reading_.attempt([&] { read_statement(words, keyword); })) skip_statement(words);
    }
  }

  void read_statement(TachyonWords& words, Place keyword) {
    if (const Statement* statement = find_keyword(kStatements, keyword))
      return statement->read(*this, words, keyword);
    if (looks_numeric(keyword))
      throw SyntaxError(keyword, "the statement before has too many numbers");
    reading_.meet_unknown(keyword, "keyword", keywords_of(kStatements));
    skip_statement(words);
  }

  Reading& reading_;
  FileStack files_;
  TachyonTextures textures_;
  TachyonShapes shapes_;
  TachyonStagecraft stagecraft_;
  bool has_ended_ = false;
};

}  // namespace

void read_tachyon(const SourceFile& file, Reading& reading) { TachyonReader(file, reading).read(); }

}  // namespace mpitrace
