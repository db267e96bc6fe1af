#include <algorithm>
#include <functional>

#include "master/formats/readers.h"
#include "master/formats/sff/stagecraft.h"
#include "master/formats/sff/surfaces.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

constexpr Syntax kSyntax{.punctuation = "(),"};

struct Statement {
  std::string_view keyword;
  std::function<void(SffArguments&)> read;
};

std::vector<Statement> list_statements(SffStagecraft* stage, SffTransforms* transforms,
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

      {"windowDims", bind_front(&SffStagecraft::window, stage)},
      {"sceneAmbient", bind_front(&SffStagecraft::ambient, stage)},
      {"antialias", bind_front(&SffStagecraft::antialias, stage)},
      {"fast", bind_front(&SffStagecraft::fast, stage)},
      {"numLights", bind_front(&SffStagecraft::light_count, stage)},
      {"numSurfaces", bind_front(&SffStagecraft::surface_count, stage)},
      {"numCameras", bind_front(&SffStagecraft::camera_count, stage)},
      {"camera", bind_front(&SffStagecraft::camera, stage)},
      {"pointLight", bind_front(&SffStagecraft::point_light, stage)},
      {"dirLight", bind_front(&SffStagecraft::directional_light, stage)},
      {"spotLight", bind_front(&SffStagecraft::spot_light, stage)},
  };
}

void warn_of_unknown(Place word, const std::vector<Statement>& statements,
                     Diagnostics& diagnostics) {
  if (diagnostics.drops_warnings()) return;

  diagnostics.warn(word,
                   fmt::format("unknown keyword {}; the line is skipped (the nearest is '{}')",
                               in_quotes(word), nearest_name(word, keywords_of(statements))));
}

}  // namespace

void read_sff(const SourceFile& file, Reading& reading) {
  SffStagecraft stage(reading);
  SffTransforms transforms;
  SffSurfaces surfaces(reading.builder, transforms);
  const std::vector<Statement> statements = list_statements(&stage, &transforms, &surfaces);
  reading.settings.resolution = {512, 512};

  Tokenizer tokens(file.text, kSyntax);
  for (Place word = tokens.next(); !word.empty() && !reading.diagnostics.is_full();
       word = tokens.next()) {
    const Statement* statement = find_keyword(statements, word);
    if (statement == nullptr) {
      warn_of_unknown(word, statements, reading.diagnostics);
      tokens.skip_line();
      continue;
    }
    transforms.start_statement();
    const bool sound = reading.attempt([&] {
      SffArguments arguments(tokens, word);
      statement->read(arguments);
      arguments.finish();
    });
    if (!sound) tokens.skip_line();
  }
  stage.finish(Place(file.text).substr(0, 0), surfaces.count());
  surfaces.light_materials(reading.settings.rules.ambient);
}

}  // namespace mpitrace
