#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/pictures.h"
#include "tests/support/random_scene.h"
#include "tests/support/scenes.h"
#include "worker/render/build_scene.h"

namespace mpitrace {
namespace {

constexpr Appearance kFilter{Rgb::grey(1), 1};
constexpr Rgb kPassing{0.9F, 0.5F, 0};

// The camera sees the white floor y = 0, from -2 to 2, with a pixel at each multiple of 1/8. It is
// at y = 1, so shapes above that show only by their shadows, which fall straight down.
Scene floor_under_filters() {
  Scene scene = scene_of(
      "Begin_Scene Resolution 33 33 Camera Projection Orthographic Center 0 1 0 Viewdir 0 -1 0 "
      "Updir 0 0 1 End_Camera End_Scene",
      ".dat");
  Camera& camera = scene.cameras[0];
  camera.right = {0.125, 0, 0};
  camera.down = {0, 0, 0.125};
  camera.centre_x = camera.centre_y = 16;
  scene.params.ambient = {};
  scene.lights = {Light::directional({0, 1, 0}, Rgb::grey(1))};
  scene.materials = {{}, {.shadow_transmittance = kPassing}};
  scene.add(Plane{{}, {0, 1, 0}}, {Rgb::grey(1), 0});
  return scene;
}

testing::AssertionResult is_shaded_by(const Rendering& rendering, int surfaces) {
  const Vec3 expected{std::pow(kPassing.r, surfaces), std::pow(kPassing.g, surfaces), 0};
  for (int i = 0; i < rendering.size(); ++i) {
    if (auto result = is_near(rendering.at(i % 33, i / 33), expected); !result)
      return result << " in pixel " << i;
  }
  return testing::AssertionSuccess();
}

TEST_P(InstructionSet, DimsAShadowOnceForEachSurfaceOfEachKindOfShape) {
  Scene scene = floor_under_filters();
  scene.add(Sphere{{0, 9, 0}, 5}, kFilter);
  scene.add(Ellipsoid{{{6, 0, 0}, {0, 1, 0}, {0, 0, 5}, {0, 9, 0}}}, kFilter);
  scene.add(Cuboid{{{6, 0, 0}, {0, 1, 0}, {0, 0, 5}, {0, 12, 0}}}, kFilter);
  scene.add(Cylinder{{0, 3, 0}, {0, 1, 0}, 4, Ends::kCapped}, kFilter);
  scene.add(Cylinder{{-5, 9, 0}, {10, 0, 0}, 4, Ends::kOpen}, kFilter);
  scene.add(Cone{cone_to_world({0, 20, 0}, {0, 2, 0}, 5), 0.25, Ends::kCapped}, kFilter);
  scene.add(Disc{{0, 30, 0}, {0, 1, 0}, 4}, kFilter);
  scene.add(Plane{{0, 40, 0}, {0, 1, 0}}, kFilter);
  EXPECT_TRUE(is_shaded_by(render_picture(scene, GetParam()), 14));
}

TEST_P(InstructionSet, DimsAShadowOnceOnTheEdgesAndCornersThatTrianglesShare) {
  Scene scene = floor_under_filters();
  const auto corner = [](int i, int k, double level) {
    return Vec3{i / 4.0, level + (i * i + 3 * k * k) % 5 / 8.0, k / 4.0};
  };
  for (int i = -9; i < 9; ++i) {
    for (int k = -9; k < 9; ++k) {
      scene.add(Triangle{{corner(i, k, 2), corner(i + 1, k, 2), corner(i + 1, k + 1, 2)}}, kFilter);
      scene.add(Triangle{{corner(i, k, 2), corner(i, k + 1, 2), corner(i + 1, k + 1, 2)}}, kFilter);
      const Vec3 first{i / 4.0, 4, k / 4.0};
      scene.add(Quad{{first, first + Vec3{0.25, 0, 0}, first + Vec3{0.25, 0, 0.25},
                      first + Vec3{0, 0, 0.25}}},
                kFilter);
    }
  }
  EXPECT_TRUE(is_shaded_by(render_picture(scene, GetParam()), 2));
}

TEST_P(InstructionSet, DimsAShadowOnceForAShapeThatTheBvhSplits) {
  Scene scene = floor_under_filters();
  scene.add(Cylinder{{-200, -170, -200}, {400, 400, 400}, 6, Ends::kOpen}, kFilter);
  const BuiltScene built = build_scene(scene, scene.still_view(0), {GetParam()});
  ASSERT_TRUE(built.bricks.at(0).parts[kTransparent].bvh.has_splits);
  EXPECT_TRUE(is_shaded_by(render_picture(scene, GetParam()), 2));
}

TEST_P(InstructionSet, DimsAShadowByManySpheresUntilTooLittleLightIsLeft) {
  Scene scene = floor_under_filters();
  // 0.9^78 is just over 1/4096, and 0.9^80 is under it.
  for (int i = 0; i < 39; ++i) scene.add(Sphere{{0, 9.0 + i, 0}, 4}, kFilter);
  EXPECT_TRUE(is_shaded_by(render_picture(scene, GetParam()), 78));
  scene.add(Sphere{{0, 60, 0}, 4}, kFilter);
  EXPECT_TRUE(is_near(render_picture(scene, GetParam()).middle(), {}, 0));
}

TEST_P(InstructionSet, CastsNoShadowFromWhatAClipPlaneCutsAway) {
  Scene scene = floor_under_filters();
  scene.clips = {{{0, 9, 0}, {0, -1, 0}}};
  scene.materials.push_back({.extended = {.clips = 1}});
  scene.materials[1].extended.clips = 1;
  scene.add(Sphere{{0, 9, 0}, 5}, kFilter);
  scene.add(Sphere{{0, 5, 0}, 3}, {Rgb::grey(1), 2});
  EXPECT_TRUE(is_shaded_by(render_picture(scene, GetParam()), 1));
}

TEST(Transparency, AClippedCuboidShowsTheInsideOfItsFarFace) {
  Scene scene = scene_of("R 9 9\nA 0 0,0,0\nC -4,0,0 1,0,0.5 1\ndl -0.6,0,-0.8 1");
  scene.clips = {{{0, 0, 2.5}, {0, 0, -1}}};
  scene.materials = {{.shadows = Toggle::kOff, .extended = {.clips = 1}}};
  // The ray enters by the face x = 0, at z = 2, and leaves by the face z = 3.
  scene.add(Cuboid{{{4, 0, 0}, {0, 1, 0}, {0, 0, 1}, {4, 0, 2}}}, {Rgb::grey(1), 0});
  EXPECT_TRUE(is_near(render_picture(scene).middle(), grey(0.8)));
}

// Each kernel meets the surfaces in another order, and gives up on other packets.
TEST_P(InstructionSet, GivesTheFilteredShadowsAndClippedShapesOfTheScalarKernel) {
  for (unsigned seed = 0; seed < 9; ++seed) {
    Scene scene = random_scene(seed, 1 << seed, {61, 37});
    scene.params.depth = 3;
    scene.params.occlusion.rays = static_cast<int>(seed % 3 * 3);
    scene.materials[1].shadow_transmittance = {0.3F, 0.02F, 0.11F};
    scene.materials[3].shadow_transmittance = {0.7F, 0.93F, 0.4F};
    if (seed % 2 == 1) {
      scene.clips = {{{}, unit({1, 0.2, 0})}, {{0, 1, 0}, unit({0.1, 1, 0.3})}};
      scene.materials[2].extended.clips = 2;
      scene.materials[3].extended.clips = 1;
    }
    const Rendering scalar = render_picture(scene, Isa::kScalar, 0);
    EXPECT_EQ(count_differences(render_picture(scene, GetParam(), 1000), scalar), 0)
        << "seed " << seed;
  }
}

TEST(Transparency, SurfacesBeyondMaxSurfacesCastNoShadowRays) {
  std::string text =
      "Begin_Scene Resolution 9 9 Camera Zoom 50 Center 0 0 -9 Viewdir 0 0 1 Raydepth 50 "
      "End_Camera "
      "Directional_Light Direction 0 0 1 Color 1 1 1 ";
  for (int z = 0; z < 9; ++z)
    text += fmt::format(
        "Plane Center 0 0 {} Normal 0 0 1 Texture Ambient 0 Diffuse 1 Specular 0 Opacity 0.3 Color "
        "1 1 1 TexFunc 0 ",
        z);
  Scene scene = scene_of(text + "End_Scene", ".dat");
  EXPECT_EQ(render_picture(scene).rays.shadow, 9U * 81);
  scene.params.max_translucent_surfaces = 2;
  EXPECT_EQ(render_picture(scene).rays.shadow, 2U * 81);
}

}  // namespace
}  // namespace mpitrace
