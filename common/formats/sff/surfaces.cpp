#include "common/formats/sff/surfaces.h"

#include <fmt/format.h>

#include "common/formats/limits.h"

namespace mpitrace {

void SffSurfaces::index_of_refraction(SffArguments& arguments) {
  const SourceSpan field = arguments.peek();
  const float value = arguments.non_negative("the index of refraction");
  if (value == 0) throw_expected(field, "the index of refraction", "positive");
  ior_ = value;
}

ShapeStyle SffSurfaces::style(const SffArguments& arguments) {
  ++count_;
  const Affine& map = transforms_.current();
  for (const Vec3& part : {map.x, map.y, map.z, map.origin}) {
    // The factor admits a vector whose three coordinates are all at the limit.
    if (!(length(part) <= 2 * kMaxMagnitude))
      throw LimitError(arguments.keyword(), "the transform", fmt::format("{:g}", kMaxMagnitude));
  }

  Material material;
  // Material::ambient would be multiplied by the diffuse colour, and SFF's ambient colour is not.
  // So it is stored as emission, which apply_scene_ambient() scales.
  material.ambient = 0;
  material.emission = ambient_;
  material.diffuse = shader_ >= SffShader::kLambert ? 1 : 0;
  material.specular = shader_ >= SffShader::kPhong ? specular_ : Rgb{};
  material.shininess = exponent_;
  material.shadows = shader_ >= SffShader::kPhongS ? Toggle::kOn : Toggle::kOff;
  material.reflect = shader_ >= SffShader::kPhongSr ? reflection_ : 0;
  material.transmit = shader_ >= SffShader::kPhongSrt ? transparency_ : 0;
  material.ior = shader_ == SffShader::kPhongSrf ? ior_ : 1;
  return {{diffuse_, builder_.add_material(material)}, arguments.keyword()};
}

void SffSurfaces::ellipsoid(SffArguments& arguments) {
  builder_.add_ellipsoid(transforms_.current(), style(arguments));
}

void SffSurfaces::plane(SffArguments& arguments) {
  const ShapeStyle shape_style = style(arguments);
  const Affine& map = transforms_.current();
  const Vec3 normal = cross(map.x, map.y);
  if (normal == Vec3{}) return builder_.skip_empty(shape_style);
  builder_.add_plane(map.origin, unit(map.determinant() < 0 ? -normal : normal), shape_style);
}

void SffSurfaces::cylinder(SffArguments& arguments) {
  builder_.add_cone(transforms_.current(), 1, Ends::kCapped, style(arguments));
}

void SffSurfaces::tapered_cylinder(SffArguments& arguments) {
  const ShapeStyle shape_style = style(arguments);
  const double top_radius = non_negative_field(arguments.take(), "the top's radius");
  builder_.add_cone(transforms_.current(), top_radius, Ends::kCapped, shape_style);
}

void SffSurfaces::apply_scene_ambient(Rgb scene_ambient) {
  for (Material& material : builder_.scene.materials)
    material.emission = material.emission * scene_ambient;
}

}  // namespace mpitrace
