#include <gtest/gtest.h>

#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/random_scene.h"

namespace mpitrace {
namespace {

// Has turned, stretched and mirrored copies of so many meshes, each of which is a ball of
// triangles.
Scene scene_with_instances(unsigned seed, int meshes) {
  Random random(seed);
  Scene scene = random_scene(seed, 2, {41, 23});
  scene.params.depth = 2;
  scene.materials[3].shadow_transmittance = {0.7F, 0.9F, 0.4F};
  for (int i = 0; i < meshes; ++i) {
    Mesh& mesh = scene.meshes.emplace_back();
    mesh.materials = 1;
    mesh.box = Box::around({}, {1, 1, 1});
    for (int triangle = 0; triangle < 200; ++triangle) {
      const Vec3 at = random.direction() * 0.7;
      mesh.add(Triangle{{at, at + random.within(0.3), at + random.within(0.3)}}, {Rgb::grey(1), 0});
    }
  }
  for (std::uint32_t i = 0; i < 150; ++i) {
    const double length = i % 30 == 0 ? 30 : random.between(-2, 2);
    Affine map = rotation(random.direction(), i) * Affine{{length, 0, 0}, {0, 1, 0}, {0, 0, 1}, {}};
    map.origin = random.direction() * random.between(3, 6);
    scene.instances.push_back(
        {.map = map, .mesh = i % meshes, .first_material = i % 4, .colour = Rgb::grey(1)});
  }
  return scene;
}

// SIMD kernels take these rays through the instances one by one, and the scalar kernel by groups.
TEST_P(InstructionSet, GivesTheOcclusionAmongInstancesOfTheScalarKernel) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Scene scene = scene_with_instances(seed, 1 << seed);
    scene.params.occlusion.rays = std::array{7, 2, 70}[seed % 3];
    if (seed == 3) scene.params.occlusion.max_distance = 1;
    const Rendering scalar = render_picture(scene, Isa::kScalar);
    EXPECT_EQ(count_differences(render_picture(scene, GetParam()), scalar), 0) << "seed " << seed;
  }
}

TEST(Instances, LookLikeTheirTrianglesInTheScene) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    Scene instanced = scene_with_instances(seed, 3);
    instanced.params.occlusion.rays = 4;
    Scene flat = instanced;
    for (const Instance& instance : std::exchange(flat.instances, {})) {
      for (Triangle triangle : instanced.meshes[instance.mesh].all<Triangle>()) {
        for (Vec3& corner : triangle.corners) corner = instance.map.point(corner);
        flat.add(triangle, {Rgb::grey(1), instance.first_material});
      }
    }
    flat.meshes.clear();
    // A mirrored triangle is seen from its other side, which bends refracted rays otherwise.
    instanced.materials[3].ior = flat.materials[3].ior = 1;
    EXPECT_LE(count_differences(render_picture(instanced), render_picture(flat), 1e-3), 5)
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace mpitrace
