// Reads the .rt format of the miniRT exercise, with our additions (docs/rt.md).

#include <algorithm>

#include "common/formats/readers.h"
#include "common/formats/rt/directives.h"
#include "common/formats/rt/lights.h"
#include "common/formats/rt/meshes.h"
#include "common/formats/rt/shapes.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

constexpr Syntax kSyntax{.remarks = true, .joiners = ",="};

class RtReader {
 public:
  RtReader(const SourceFile& file, ReadContext& context)
      : context_(context),
        files_(context.sources, file),
        materials_(context.diagnostics),
        shapes_(context.builder, materials_),
        meshes_(context, materials_),
        cameras_(context),
        lights_(context.builder),
        directives_(context, cameras_) {}

  void read() {
    read_lines();
    directives_.finish(SourceSpan(files_.top().text).substr(0, 0), lights_.has_any());
    context_.builder.scene.materials = materials_.resolve();
    shapes_.apply_conventions(context_.settings);
    context_.try_read([&] { meshes_.finish(); });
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
  template <void (RtDirectives::*kRead)(RtLine&)>
  static void directive(RtReader& self, RtLine& line) {
    (self.directives_.*kRead)(line);
  }

  static void material(RtReader& self, RtLine& line) { self.materials_.define(line); }
  static void mesh(RtReader& self, RtLine& line) { self.meshes_.mesh(line); }
  static void camera(RtReader& self, RtLine& line) { self.cameras_.camera(line); }
  static void keyframe(RtReader& self, RtLine& line) { self.cameras_.keyframe(line); }
  static void inclusion(RtReader& self, RtLine& line) { self.include(line); }

  // The search is linear, so keywords that files have by the million come first.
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
      {"R", directive<&RtDirectives::resolution>},
      {"A", directive<&RtDirectives::ambient>},
      {"C", camera},
      {"keyframe", keyframe},
      {"mesh", mesh},
      {"area", light<&RtLights::area>},
      {"L", light<&RtLights::point>},
      {"dl", light<&RtLights::directional>},
      {"spot", light<&RtLights::spot>},
      {"bg", directive<&RtDirectives::background>},
      {"set", directive<&RtDirectives::set>},
      {"material", material},
      {"include", inclusion},
  }};

  void read_lines() {
    Tokenizer tokens(files_.top().text, kSyntax);
    for (SourceSpan keyword = tokens.next(); !keyword.empty() && !context_.diagnostics.is_full();
         keyword = tokens.next()) {
      RtLine line(tokens, keyword, context_, files_);
      context_.try_read([&] { read_line(line); });
      tokens.skip_line();
    }
  }

  void read_line(RtLine& line) {
    const Element* element = find_keyword(kElements, line.keyword());
    if (element == nullptr)
      return context_.report_unknown(line.keyword(), "identifier", keywords_of(kElements));
    element->read(*this, line);
    line.finish();
  }

  void include(RtLine& line) {
    const SourceSpan field = line.take();
    const bool may_be_cut = !field.starts_with('"') && !line.peek().empty();
    files_.include(field, may_be_cut ? "; quote a path with spaces" : "");
    read_lines();
    files_.leave();
  }

  ReadContext& context_;
  FileStack files_;
  RtMaterials materials_;
  RtShapes shapes_;
  RtMeshes meshes_;
  RtCameras cameras_;
  RtLights lights_;
  RtDirectives directives_;
};

}  // namespace

void read_rt(const SourceFile& file, ReadContext& context) { RtReader(file, context).read(); }

}  // namespace mpitrace
