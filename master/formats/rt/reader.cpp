#include <algorithm>

#include "master/formats/readers.h"
#include "master/formats/rt/lights.h"
#include "master/formats/rt/meshes.h"
#include "master/formats/rt/shapes.h"
#include "master/formats/rt/stagecraft.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

constexpr Syntax kSyntax{.remarks = true, .joiners = ",="};

class RtReader {
 public:
  RtReader(const SourceFile& file, Reading& reading)
      : reading_(reading),
        files_(reading.sources, file),
        materials_(reading.diagnostics),
        shapes_(reading.builder, materials_),
        meshes_(reading, materials_),
        cameras_(reading),
        lights_(reading.builder),
        stagecraft_(reading, cameras_) {}

  void read() {
    read_lines();
    stagecraft_.finish(Place(files_.top().text).substr(0, 0), lights_.has_any());
    reading_.builder.scene.materials = materials_.resolve();
    shapes_.apply_conventions(reading_.settings);
    reading_.attempt([&] { meshes_.finish(); });
  }

 private:
  struct Element {
    std::string_view keyword;
    void (*read)(RtReader&, RtLine&);
  };

  template <void (RtShapes::*kRead)(RtLine&)>
  static void shape(RtReader& self, RtLine& line) {
    (self.shapes_.*kRead)(line);
  }

  template <void (RtLights::*kRead)(RtLine&)>
  static void light(RtReader& self, RtLine& line) {
    (self.lights_.*kRead)(line);
  }
  template <void (RtStagecraft::*kRead)(RtLine&)>
  static void stage(RtReader& self, RtLine& line) {
    (self.stagecraft_.*kRead)(line);
  }

  static void material(RtReader& self, RtLine& line) { self.materials_.define(line); }
  static void mesh(RtReader& self, RtLine& line) { self.meshes_.mesh(line); }
  static void camera(RtReader& self, RtLine& line) { self.cameras_.camera(line); }
  static void keyframe(RtReader& self, RtLine& line) { self.cameras_.keyframe(line); }
  static void inclusion(RtReader& self, RtLine& line) { self.include(line); }

  // Those that files have by the million come first.
  static constexpr std::array<Element, 26> kElements = {{
      {"sp", shape<&RtShapes::sphere>},
      {"tr", shape<&RtShapes::triangle>},
      {"cy", shape<&RtShapes::cylinder>},
      {"tri", shape<&RtShapes::triangle>},
      {"pl", shape<&RtShapes::plane>},
      {"sq", shape<&RtShapes::square>},
      {"cu", shape<&RtShapes::cube>},
      {"cb", shape<&RtShapes::cube>},
      {"py", shape<&RtShapes::pyramid>},
      {"co", shape<&RtShapes::cone>},
      {"cn", shape<&RtShapes::cone>},
      {"di", shape<&RtShapes::disc>},
      {"polyhedron", shape<&RtShapes::polyhedron>},
      {"R", stage<&RtStagecraft::resolution>},
      {"A", stage<&RtStagecraft::ambient>},
      {"C", camera},
      {"keyframe", keyframe},
      {"mesh", mesh},
      {"area", light<&RtLights::area>},
      {"L", light<&RtLights::point>},
      {"dl", light<&RtLights::directional>},
      {"spot", light<&RtLights::spot>},
      {"bg", stage<&RtStagecraft::background>},
      {"set", stage<&RtStagecraft::set>},
      {"material", material},
      {"include", inclusion},
  }};

  void read_lines() {
    Tokenizer tokens(files_.top().text, kSyntax);
    for (Place keyword = tokens.next(); !keyword.empty() && !reading_.diagnostics.is_full();
         keyword = tokens.next()) {
      RtLine line(tokens, keyword, reading_, files_);
      reading_.attempt([&] { read_line(line); });
      tokens.skip_line();
    }
  }

  void read_line(RtLine& line) {
    const Element* element = find_keyword(kElements, line.keyword());
    if (element == nullptr)
      return reading_.meet_unknown(line.keyword(), "identifier", keywords_of(kElements));
    element->read(*this, line);
    line.finish();
  }

  void include(RtLine& line) {
    const Place field = line.take();
    const bool may_be_cut = !field.starts_with('"') && !line.peek().empty();
    files_.include(field, may_be_cut ? "; quote a path with spaces" : "");
    read_lines();
    files_.leave();
  }

  Reading& reading_;
  FileStack files_;
  RtMaterials materials_;
  RtShapes shapes_;
  RtMeshes meshes_;
  RtCameras cameras_;
  RtLights lights_;
  RtStagecraft stagecraft_;
};

}  // namespace

void read_rt(const SourceFile& file, Reading& reading) { RtReader(file, reading).read(); }

}  // namespace mpitrace
