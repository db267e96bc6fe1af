#include "tests/support/random_scene.h"

#include "common/formats/camera_basis.h"
#include "common/formats/scene_builder.h"
#include "tests/support/random.h"

namespace mpitrace {

Scene random_scene(unsigned seed, int count, Resolution size) {
  Random random(seed);
  Scene scene;
  scene.resolution = size;
  scene.params.ambient = Rgb::grey(0.2F);
  scene.params.background.colour = {0.1F, 0.2F, 0.3F};
  const double pixel = 1.6 / size.width;
  const CameraBasis view = look_at(random.within(1), random.direction() * 10, {0, 1, 0}, {});
  scene.cameras = {centred_camera(view, pixel, pixel, size)};
  scene.lights = {Light::point(random.within(3), Rgb::grey(0.5F)),
                  Light::directional(unit({1, 3, 1}), {0.4F, 0.3F, 0.2F}),
                  Light::spot(view.eye, view.forward, 0.3, Rgb::grey(0.3F))};
  scene.materials = {{},
                     {.specular = Rgb::grey(0.5F)},
                     {.diffuse = 0.3F, .reflect = 0.7F},
                     {.diffuse = 0.1F, .reflect = 0.1F, .transmit = 0.8F, .ior = 1.4F}};
  const auto appearance = [&] {
    return Appearance{to_rgb(random.within(0.4) + Vec3{0.6, 0.6, 0.6}),
                      static_cast<std::uint32_t>(random.integer(0, 3))};
  };

  scene.add(Plane{{0, -9, 0}, {0, 1, 0}}, appearance());
  const double reach = 3 / std::cbrt(count);
  for (int i = 0; i < count; ++i) {
    const Vec3 at = random.direction() * random.between(3, 10);
    const Vec3 u = random.within(reach);
    const Vec3 v = random.within(reach);
    const Vec3 axis = random.within(2 * reach);
    const Triangle triangle{{at, at + u * 2, at + v * 2}};
    const Vec3 normal = unit(triangle.area_vector());
    scene.add(Sphere{-at, length(u) / 2}, appearance());
    scene.add(Ellipsoid{{u, v, axis, {at.y, at.z, at.x}}}, appearance());
    scene.add(Disc{{at.z, at.x, at.y}, unit(v), length(u)}, appearance());
    const Cylinder rod{
        {at.x, at.z, at.y}, axis, length(u) / 3, i % 2 == 0 ? Ends::kOpen : Ends::kCapped};
    const Cone cone{cone_to_world(rod.base, axis, rod.radius), (i % 3) / 2.0, rod.ends};
    cone.top_radius == 1 ? scene.add(rod, appearance()) : scene.add(cone, appearance());
    scene.add(Cuboid{cone_to_world({at.y, at.x, at.z}, v / 2, length(u) / 3)},
              {Rgb::grey(0.7F), i % 4U});
    scene.add(triangle, appearance());
    scene.add(Quad{{at, at - u, at - u - v, at - v}}, appearance());
    add_facet({{at, at + v * 2, at - u * 2}, {{normal, normal + u, normal + v}}}, appearance(),
              scene);
  }
  return scene;
}

}  // namespace mpitrace
