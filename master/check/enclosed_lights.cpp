#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "master/check/check.h"

namespace mpitrace {
namespace {

bool contains(const Sphere& sphere, Vec3 point) {
  return length(point - sphere.centre) < sphere.radius;
}

bool contains(const Ellipsoid& ellipsoid, Vec3 point) {
  return length(inverse(ellipsoid.to_world).point(point)) < 1;
}

bool contains(const Cone& cone, Vec3 point) {
  const Vec3 at = inverse(cone.to_world).point(point);
  return cone.ends == Ends::kCapped && at.z > 0 && at.z < 1 &&
         length({at.x, at.y, 0}) < 1 + (cone.top_radius - 1) * at.z;
}

bool contains(const Cylinder& cylinder, Vec3 point) {
  const auto& [base, axis, radius, ends] = cylinder;
  const double along = dot(point - base, axis) / dot(axis, axis);
  return ends == Ends::kCapped && along > 0 && along < 1 &&
         length(point - base - axis * along) < radius;
}

bool contains(const Cuboid& cuboid, Vec3 point) {
  return max_abs(inverse(cuboid.to_world).point(point)) < 1;
}

bool contains(const SourceMap::Polyhedron& solid, Vec3 point) {
  return std::ranges::all_of(
      solid.faces, [&](const Plane& face) { return dot(point - face.point, face.normal) < 0; });
}

struct Enclosure {
  ShapeId id;
  const Material* material;
};

// Returns a shape that casts a full shadow, and contains the light but no eye.
std::optional<Enclosure> find_enclosure(const SceneBuilder& builder, const Light& light) {
  const Scene& scene = builder.scene;
  std::optional<Enclosure> enclosure;
  const auto consider = [&]<class Solid>(const Solid& solid, ShapeId id,
                                         const Appearance& appearance) {
    if constexpr (requires { contains(solid, Vec3{}); }) {
      // A light with a radius lies in its own body, so all spheres are passed over for it.
      if (std::is_same_v<Solid, Sphere> && light.radius > 0) return;
      if (enclosure || !contains(solid, light.position)) return;
      const Material& material = scene.materials[appearance.material];
      if (material.shadow_transmittance != Rgb{} || material.extended.clips > 0) return;
      const auto contains_eye = [&](const View& view) {
        return contains(solid, scene.cameras[view.camera_index].eye);
      };
      if (std::ranges::none_of(scene.views, contains_eye)) enclosure = {id, &material};
    }
  };
  scene.for_each(consider);
  for (const SourceMap::Polyhedron& solid : builder.source_map.polyhedra)
    consider(solid, solid.id, solid.appearance);
  return enclosure;
}

}  // namespace

void warn_of_enclosed_lights(ReadContext& context) {
  const Scene& scene = context.builder.scene;
  const SourceMap& source_map = context.builder.source_map;
  std::size_t found = 0;
  for (std::size_t i = 0; i < scene.lights.size() && found < Diagnostics::kMaxShown; ++i) {
    if (scene.lights[i].kind == Light::Kind::kDirectional) continue;
    const std::optional<Enclosure> enclosure = find_enclosure(context.builder, scene.lights[i]);
    if (!enclosure) continue;
    ++found;
    const std::string shape = context.sources.describe(source_map.shapes[enclosure->id]);
    const bool glass = enclosure->material->transmit > 0;
    context.diagnostics.warn(
        source_map.lights[i],
        fmt::format("this light is inside the {} at {}, and lights nothing outside it",
                    glass ? "shape (glass casts a full shadow)" : "opaque shape", shape));
  }
}

}  // namespace mpitrace
