#pragma once

#include <cstdint>

#include "common/formats/scene_builder.h"
#include "common/formats/sff/arguments.h"
#include "common/formats/sff/transforms.h"

namespace mpitrace {

// Each shader adds to the one before. After "Phong", S adds shadows, R reflection, and T straight
// transmission. F refracts the transmitted ray.
enum class SffShader : std::uint8_t {
  kAmbient,
  kLambert,
  kPhong,
  kPhongS,
  kPhongSr,
  kPhongSrt,
  kPhongSrf
};

// Keeps SFF's current material and shader, and reads the shapes, which SFF calls surfaces.
class SffSurfaces {
 public:
  SffSurfaces(SceneBuilder& builder, const SffTransforms& transforms)
      : builder_(builder), transforms_(transforms) {}

  void ambient(SffArguments& arguments) { ambient_ = arguments.colour("the ambient colour"); }
  void diffuse(SffArguments& arguments) { diffuse_ = arguments.colour("the diffuse colour"); }
  void specular(SffArguments& arguments) { specular_ = arguments.colour("the specular colour"); }
  void exponent(SffArguments& arguments) { exponent_ = arguments.non_negative("the exponent"); }
  void reflection(SffArguments& arguments) {
    reflection_ = arguments.non_negative("the reflection");
  }
  void transparency(SffArguments& arguments) {
    transparency_ = arguments.non_negative("the transparency");
  }
  void index_of_refraction(SffArguments& arguments);

  template <SffShader kShader>
  void shader(SffArguments& /*arguments*/) {
    shader_ = kShader;
  }

  void ellipsoid(SffArguments& arguments);
  void plane(SffArguments& arguments);
  void cylinder(SffArguments& arguments);
  void tapered_cylinder(SffArguments& arguments);

  // Returns the number of surfaces written in the file, including skipped ones.
  int count() const { return count_; }

  // The scene's ambient light may come last in the file, so the materials get it at the end.
  void apply_scene_ambient(Rgb scene_ambient);

 private:
  ShapeStyle style(const SffArguments& arguments);

  SceneBuilder& builder_;
  const SffTransforms& transforms_;
  int count_ = 0;

  SffShader shader_ = SffShader::kAmbient;
  Rgb ambient_ = Rgb::grey(0.2F);
  Rgb diffuse_ = Rgb::grey(0.8F);
  Rgb specular_;
  float exponent_ = 1;
  float reflection_ = 0;
  float transparency_ = 0;
  float ior_ = 1.5F;
};

}  // namespace mpitrace
