#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "master/check/check.h"

namespace mpitrace {
namespace {

bool holds(const Sphere& sphere, Vec3 point) {
  return length(point - sphere.centre) < sphere.radius;
}

bool holds(const Ellipsoid& ellipsoid, Vec3 point) {
  return length(inverse(ellipsoid.placement).point(point)) < 1;
}

bool holds(const Cone& cone, Vec3 point) {
  const Vec3 at = inverse(cone.placement).point(point);
  return cone.ends == Ends::kCapped && at.z > 0 && at.z < 1 &&
         length({at.x, at.y, 0}) < 1 + (cone.top_radius - 1) * at.z;
}

bool holds(const Provenance::Polyhedron& solid, Vec3 point) {
  return std::ranges::all_of(
      solid.faces, [&](const Plane& face) { return dot(point - face.point, face.normal) < 0; });
}

// A shape that holds the light but none of the eyes, and is not the light's own body.
std::optional<ShapeId> find_prison(const SceneBuilder& builder, const Light& light,
                                   const std::vector<int>& cameras) {
  const Scene& scene = builder.scene;
  std::optional<ShapeId> prison;
  const auto search = [&](const auto& solids) {
    for (const auto& solid : solids) {
      if (prison || !holds(solid, light.position)) continue;
      const Material& material = scene.materials[scene.paints[solid.id].material];
      if (material.passes != Rgb{} || material.finish.clips > 0) continue;
      const auto holds_eye = [&](int camera) { return holds(solid, scene.cameras[camera].eye); };
      if (std::ranges::none_of(cameras, holds_eye)) prison = solid.id;
    }
  };
  if (light.radius == 0) search(scene.all<Sphere>());
  search(scene.all<Ellipsoid>());
  search(scene.all<Cone>());
  search(builder.provenance.polyhedra);
  return prison;
}

}  // namespace

void warn_of_shut_in_lights(Reading& reading, const std::vector<int>& cameras) {
  const Scene& scene = reading.builder.scene;
  const Provenance& provenance = reading.builder.provenance;
  std::size_t found = 0;
  for (std::size_t i = 0; i < scene.lights.size() && found < Diagnostics::kMostShown; ++i) {
    if (scene.lights[i].kind == Light::Kind::kDirectional) continue;
    const std::optional<ShapeId> prison = find_prison(reading.builder, scene.lights[i], cameras);
    if (!prison) continue;
    ++found;
    const Location shape = reading.sources.locate(provenance.shapes[*prison]);
    const bool glass = scene.materials[scene.paints[*prison].material].transmit > 0;
    reading.diagnostics.warn(
        provenance.lights[i],
        fmt::format("this light is inside the {} at {}:{}, and lights nothing outside it",
                    glass ? "shape (glass casts a full shadow)" : "opaque shape", shape.file,
                    shape.line));
  }
}

}  // namespace mpitrace
