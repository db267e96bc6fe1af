// Reads the .rt format of the miniRT exercise, with our additions (docs/rt.md).

#include <algorithm>

#include "common/formats/readers.h"
#include "common/formats/rt/directives.h"
#include "common/formats/rt/lights.h"
#include "common/formats/rt/meshes.h"
#include "common/formats/rt/particles.h"
#include "common/formats/rt/shapes.h"
#include "common/formats/scene_piece.h"
#include "common/formats/text/text_position.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

constexpr Syntax kSyntax{.remarks = true, .joiners = ",="};

struct ShapeElement {
  std::string_view keyword;
  void (RtShapes::*read)(RtLine&);
};

// The search is linear, so keywords that files have by the million come first.
constexpr std::array<ShapeElement, 13> kShapeElements = {{
    {"sp", &RtShapes::sphere},
    {"tr", &RtShapes::triangle},
    {"cy", &RtShapes::cylinder},
    {"tri", &RtShapes::triangle},
    {"pl", &RtShapes::plane},
    {"sq", &RtShapes::square},
    {"cu", &RtShapes::cube},
    {"cb", &RtShapes::cube},
    {"py", &RtShapes::pyramid},
    {"co", &RtShapes::cone},
    {"cn", &RtShapes::cone},
    {"di", &RtShapes::disc},
    {"polyhedron", &RtShapes::polyhedron},
}};

// Reads shape lines up to the first other line, and returns that line's keyword. Returns an empty
// span at the end of the text, and after a line with an error.
SourceSpan read_shape_lines(Tokenizer& tokens, RtShapes& shapes, ReadContext& context,
                            const FileStack& files) {
  while (true) {
    const SourceSpan keyword = tokens.next();
    const ShapeElement* const element = find_keyword(kShapeElements, keyword);
    if (element == nullptr) return keyword;
    RtLine line(tokens, keyword, context, files);
    const bool is_valid = context.try_read([&] {
      (shapes.*element->read)(line);
      line.finish();
    });
    tokens.skip_line();
    if (!is_valid) return {};
  }
}

struct RtPiece : ScenePiece {
  using ScenePiece::ScenePiece;

  RtMaterials materials{context};
  RtShapes shapes{context.builder, materials};
};

class RtReader {
 public:
  RtReader(const SourceFile& file, ReadContext& context)
      : context_(context),
        files_(context, file, size_of_whole_lines),
        materials_(context),
        shapes_(context.builder, materials_),
        meshes_(context, materials_),
        particles_(context, materials_),
        cameras_(context),
        lights_(context.builder),
        directives_(context, cameras_) {}

  void read(TextStream& stream) {
    read_file(stream);
    directives_.finish(files_.top().start, lights_.has_any());
    context_.builder.scene.materials = materials_.resolve();
    shapes_.apply_conventions(context_.settings, context_.options.threads);
    context_.try_read([&] { meshes_.finish(); });
    context_.try_read([&] { particles_.finish(); });
  }

 private:
  struct Element {
    std::string_view keyword;
    void (*read)(RtReader&, RtLine&);
  };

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
  static void particles(RtReader& self, RtLine& line) { self.particles_.particles(line); }
  static void camera(RtReader& self, RtLine& line) { self.cameras_.camera(line); }
  static void keyframe(RtReader& self, RtLine& line) { self.cameras_.keyframe(line); }
  static void inclusion(RtReader& self, RtLine& line) { self.include(line); }

  static constexpr std::array<Element, 14> kElements = {{
      {"R", directive<&RtDirectives::resolution>},
      {"A", directive<&RtDirectives::ambient>},
      {"C", camera},
      {"keyframe", keyframe},
      {"mesh", mesh},
      {"particles", particles},
      {"area", light<&RtLights::area>},
      {"L", light<&RtLights::point>},
      {"dl", light<&RtLights::directional>},
      {"spot", light<&RtLights::spot>},
      {"bg", directive<&RtDirectives::background>},
      {"set", directive<&RtDirectives::set>},
      {"material", material},
      {"include", inclusion},
  }};

  void read_file(TextStream& stream) {
    const TextStream::Parse parse = [this, scratch = ShapeBlock()](std::string_view text) mutable {
      return parse_piece(text, scratch);
    };
    while (TextStream::Text text = stream.next()) {
      read_lines(*text);
      text.reset();
      if (context_.diagnostics.is_full()) return;
      stream.parse_in_parallel(parse);
    }
  }

  // Reads the shape lines with which the text starts.
  TextStream::Merge parse_piece(std::string_view text, ShapeBlock& scratch) {
    const auto piece = std::make_shared<RtPiece>(context_.options, text, scratch);
    Tokenizer tokens(text, kSyntax);
    const SourceSpan other = read_shape_lines(tokens, piece->shapes, piece->context, files_);
    if (!piece->finish(scratch)) return {};
    const std::size_t used = other.empty() ? text.size() : other.data() - text.data();
    return [this, piece, used]() -> std::size_t {
      if (!piece->fits_in(context_)) return 0;
      piece->merge_into(context_, materials_.merge(piece->materials));
      return used;
    };
  }

  void read_lines(std::string_view text) {
    Tokenizer tokens(text, kSyntax);
    while (!context_.diagnostics.is_full() && !tokens.is_at_end()) {
      const SourceSpan keyword = read_shape_lines(tokens, shapes_, context_, files_);
      if (keyword.empty()) continue;
      tokens.skip_line();
      context_.try_read([&] { read_other_line(keyword, tokens.here().data()); });
    }
  }

  void read_other_line(SourceSpan keyword, const char* end) {
    const Element* element = find_keyword(kElements, keyword);
    if (element == nullptr)
      return context_.report_unknown(keyword, "identifier", keywords_of(kShapeElements, kElements));
    // Such a line is read from a lasting copy, since later messages may point into it.
    Tokenizer tokens(context_.sources.places.keep({keyword.data(), end}), kSyntax);
    RtLine line(tokens, tokens.next(), context_, files_);
    element->read(*this, line);
    line.finish();
  }

  void include(RtLine& line) {
    const SourceSpan field = line.take();
    const bool may_be_cut = !field.starts_with('"') && !line.peek().empty();
    files_.include(
        field, [&](TextStream& stream) { read_file(stream); },
        may_be_cut ? "; quote a path with spaces" : "");
  }

  ReadContext& context_;
  FileStack files_;
  RtMaterials materials_;
  RtShapes shapes_;
  RtMeshes meshes_;
  RtParticles particles_;
  RtCameras cameras_;
  RtLights lights_;
  RtDirectives directives_;
};

}  // namespace

void read_rt(TextStream& stream, ReadContext& context) {
  RtReader(stream.file(), context).read(stream);
}

}  // namespace mpitrace
