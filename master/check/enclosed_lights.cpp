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

bool contains(const SourceMap::Polyhedron& solid, Vec3 point) {
  return std::ranges::all_of(
      solid.faces, [&](const Plane& face) { return dot(point - face.point, face.normal) < 0; });
}

// Returns a shape that casts a full shadow, and contains the light but no eye.
std::optional<ShapeId> find_enclosure(const SceneBuilder& builder, const Light& light) {
  const Scene& scene = builder.scene;
  std::optional<ShapeId> enclosure;
  const auto search = [&](const auto& solids) {
    for (const auto& solid : solids) {
      if (enclosure || !contains(solid, light.position)) continue;
      const Material& material = scene.materials[scene.appearances[solid.id].material];
      if (material.shadow_transmittance != Rgb{} || material.extended.clips > 0) continue;
      const auto contains_eye = [&](const View& view) {
        return contains(solid, scene.cameras[view.camera_index].eye);
      };
      if (std::ranges::none_of(scene.views, contains_eye)) enclosure = solid.id;
    }
  };
  // A light with a radius lies in its own body, so all spheres are passed over for it.
  if (light.radius == 0) search(scene.all<Sphere>());
  search(scene.all<Ellipsoid>());
  search(scene.all<Cone>());
  search(builder.source_map.polyhedra);
  return enclosure;
}

}  // namespace

void warn_of_enclosed_lights(ReadContext& context) {
  const Scene& scene = context.builder.scene;
  const SourceMap& source_map = context.builder.source_map;
  std::size_t found = 0;
  for (std::size_t i = 0; i < scene.lights.size() && found < Diagnostics::kMaxShown; ++i) {
    if (scene.lights[i].kind == Light::Kind::kDirectional) continue;
    const std::optional<ShapeId> enclosure = find_enclosure(context.builder, scene.lights[i]);
    if (!enclosure) continue;
    ++found;
    const Location shape = context.sources.locate(source_map.shapes[*enclosure]);
    const bool glass = scene.materials[scene.appearances[*enclosure].material].transmit > 0;
    context.diagnostics.warn(
        source_map.lights[i],
        fmt::format("this light is inside the {} at {}:{}, and lights nothing outside it",
                    glass ? "shape (glass casts a full shadow)" : "opaque shape", shape.file,
                    shape.line));
  }
}

}  // namespace mpitrace
