#include "tests/support/jumble.h"

#include "master/formats/scene_builder.h"
#include "master/formats/view.h"
#include "tests/support/random.h"

namespace mpitrace {

Scene jumble(unsigned seed, int count, Resolution size) {
  Random random(seed);
  Scene scene;
  scene.resolution = size;
  scene.rules.ambient = Rgb::grey(0.2F);
  scene.rules.background.colour = {0.1F, 0.2F, 0.3F};
  const double pixel = 1.6 / size.width;
  const View view = look_at(random.within(1), random.direction() * 10, {0, 1, 0}, {});
  scene.cameras = {centred_camera(view, pixel, pixel, size)};
  scene.lights = {Light::point(random.within(3), Rgb::grey(0.5F)),
                  Light::directional(unit({1, 3, 1}), {0.4F, 0.3F, 0.2F}),
                  Light::spot(view.eye, view.forward, 0.3, Rgb::grey(0.3F))};
  scene.materials = {{},
                     {.specular = Rgb::grey(0.5F)},
                     {.diffuse = 0.3F, .reflect = 0.7F},
                     {.diffuse = 0.1F, .reflect = 0.1F, .transmit = 0.8F, .ior = 1.4F}};
  const auto paint = [&] {
    return Paint{to_rgb(random.within(0.4) + Vec3{0.6, 0.6, 0.6}),
                 static_cast<std::uint32_t>(random.whole(0, 3))};
  };

  scene.add(Plane{{0, -9, 0}, {0, 1, 0}}, paint());
  const double reach = 3 / std::cbrt(count);
  for (int i = 0; i < count; ++i) {
    const Vec3 at = random.direction() * random.between(3, 10);
    const Vec3 u = random.within(reach);
    const Vec3 v = random.within(reach);
    const Vec3 axis = random.within(2 * reach);
    const Triangle triangle{{at, at + u * 2, at + v * 2}};
    const Vec3 normal = unit(triangle.area_vector());
    scene.add(Sphere{-at, length(u) / 2}, paint());
    scene.add(Ellipsoid{{u, v, axis, {at.y, at.z, at.x}}}, paint());
    scene.add(Disc{{at.z, at.x, at.y}, unit(v), length(u)}, paint());
    scene.add(Cone{round_placement({at.x, at.z, at.y}, axis, length(u) / 3), (i % 3) / 2.0,
                   i % 2 == 0 ? Ends::kOpen : Ends::kCapped},
              paint());
    scene.add(triangle, paint());
    scene.add(Quad{{at, at - u, at - u - v, at - v}}, paint());
    scene.add(SmoothTriangle{{{at, at + v * 2, at - u * 2}}, {normal, normal + u, normal + v}},
              paint());
  }
  return scene;
}

}  // namespace mpitrace
