// Reads the SFF scene format (docs/sff.md).

#include <algorithm>
#include <functional>

#include "common/formats/readers.h"
#include "common/formats/sff/directives.h"
#include "common/formats/sff/surfaces.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

constexpr Syntax kSyntax{.punctuation = "(),"};

struct Statement {
  std::string_view keyword;
  std::function<void(SffArguments&)> read;
};

std::vector<Statement> list_statements(SffDirectives* directives, SffTransforms* transforms,
                                       SffSurfaces* surfaces) {
  using std::bind_front;
  return {
      {"ellipsoid", bind_front(&SffSurfaces::ellipsoid, surfaces)},
      {"plane", bind_front(&SffSurfaces::plane, surfaces)},
      {"cylinder", bind_front(&SffSurfaces::cylinder, surfaces)},
      {"taperedCyl", bind_front(&SffSurfaces::tapered_cylinder, surfaces)},

      {"identity", bind_front(&SffTransforms::identity, transforms)},
      {"translate", bind_front(&SffTransforms::translate, transforms)},
      {"scale", bind_front(&SffTransforms::scale, transforms)},
      {"xRotate", bind_front(&SffTransforms::rotate_about<0>, transforms)},
      {"yRotate", bind_front(&SffTransforms::rotate_about<1>, transforms)},
      {"zRotate", bind_front(&SffTransforms::rotate_about<2>, transforms)},
      {"rotate", bind_front(&SffTransforms::rotate, transforms)},
      {"transform", bind_front(&SffTransforms::transform, transforms)},
      {"invtransform", bind_front(&SffTransforms::inverse_transform, transforms)},

      {"matAmbient", bind_front(&SffSurfaces::ambient, surfaces)},
      {"matDiffuse", bind_front(&SffSurfaces::diffuse, surfaces)},
      {"matSpecular", bind_front(&SffSurfaces::specular, surfaces)},
      {"matSpecExp", bind_front(&SffSurfaces::exponent, surfaces)},
      {"matReflection", bind_front(&SffSurfaces::reflection, surfaces)},
      {"matTransparent", bind_front(&SffSurfaces::transparency, surfaces)},
      {"matIOR", bind_front(&SffSurfaces::index_of_refraction, surfaces)},

      {"ambient", bind_front(&SffSurfaces::shader<SffShader::kAmbient>, surfaces)},
      {"lambert", bind_front(&SffSurfaces::shader<SffShader::kLambert>, surfaces)},
      {"phong", bind_front(&SffSurfaces::shader<SffShader::kPhong>, surfaces)},
      {"phongS", bind_front(&SffSurfaces::shader<SffShader::kPhongS>, surfaces)},
      {"phongSR", bind_front(&SffSurfaces::shader<SffShader::kPhongSr>, surfaces)},
      {"phongSRT", bind_front(&SffSurfaces::shader<SffShader::kPhongSrt>, surfaces)},
      {"phongSRF", bind_front(&SffSurfaces::shader<SffShader::kPhongSrf>, surfaces)},

      {"windowDims", bind_front(&SffDirectives::resolution, directives)},
      {"sceneAmbient", bind_front(&SffDirectives::ambient, directives)},
      {"antialias", bind_front(&SffDirectives::antialias, directives)},
      {"fast", bind_front(&SffDirectives::fast, directives)},
      {"numLights", bind_front(&SffDirectives::light_count, directives)},
      {"numSurfaces", bind_front(&SffDirectives::surface_count, directives)},
      {"numCameras", bind_front(&SffDirectives::camera_count, directives)},
      {"camera", bind_front(&SffDirectives::camera, directives)},
      {"pointLight", bind_front(&SffDirectives::point_light, directives)},
      {"dirLight", bind_front(&SffDirectives::directional_light, directives)},
      {"spotLight", bind_front(&SffDirectives::spot_light, directives)},
  };
}

void warn_of_unknown(SourceSpan word, const std::vector<Statement>& statements,
                     Diagnostics& diagnostics) {
  if (diagnostics.drops_warnings()) return;

  diagnostics.warn(word,
                   fmt::format("unknown keyword {}; the line is skipped (the nearest is '{}')",
                               in_quotes(word), nearest_name(word, keywords_of(statements))));
}

}  // namespace

void read_sff(const SourceFile& file, ReadContext& context) {
  SffDirectives directives(context);
  SffTransforms transforms;
  SffSurfaces surfaces(context.builder, transforms);
  const std::vector<Statement> statements = list_statements(&directives, &transforms, &surfaces);
  context.settings.resolution = {512, 512};

  Tokenizer tokens(file.text, kSyntax);
  for (SourceSpan word = tokens.next(); !word.empty() && !context.diagnostics.is_full();
       word = tokens.next()) {
    const Statement* statement = find_keyword(statements, word);
    if (statement == nullptr) {
      warn_of_unknown(word, statements, context.diagnostics);
      tokens.skip_line();
      continue;
    }
    transforms.start_statement();
    const bool valid = context.try_read([&] {
      SffArguments arguments(tokens, word);
      statement->read(arguments);
      arguments.finish();
    });
    if (!valid) tokens.skip_line();
  }
  directives.finish(SourceSpan(file.text).substr(0, 0), surfaces.count());
  surfaces.apply_scene_ambient(context.settings.params.ambient);
}

}  // namespace mpitrace
