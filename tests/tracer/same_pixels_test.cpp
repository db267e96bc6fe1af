#include <gtest/gtest.h>

#include <numeric>

#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/random_scene.h"
#include "tests/support/scenes.h"
#include "worker/render/build_scene.h"
#include "worker/render/tracer.h"

namespace mpitrace {
namespace {

INSTANTIATE_TEST_SUITE_P(Each, InstructionSet, testing::ValuesIn(kCompiledIsas),
                         [](const auto& each) { return std::string(name_of(each.param)); });

TEST_P(InstructionSet, GivesThePixelsOfTheScalarKernel) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Scene scene = random_scene(seed, 2 << seed, {97, 61});
    const Rendering scalar = render_picture(scene, Isa::kScalar);
    EXPECT_GT(scalar.rays.reflect, 0U);
    const Rendering rendering = render_picture(scene, GetParam());
    EXPECT_EQ(count_differences(rendering, scalar), 0) << "seed " << seed;
    EXPECT_EQ(rendering.rays.total(), scalar.rays.total());
  }
}

TEST_P(InstructionSet, GivesTheProjectedTexturesOfTheScalarKernel) {
  std::string text =
      "Begin_Scene Resolution 97 61 Camera Center 0 2 -9 End_Camera Light Center 3 9 -9 Rad 0 "
      "Color 1 1 1 ImageDef flat Format RGB24 Resolution 4 2 1 Encoding Hex f00 0f0 00f fff 000 "
      "888 ff0 0ff ImageDef solid Format RGB24 Resolution 1 2 2 Encoding Hex f00 0f0 00f fff ";
  const std::string texture =
      "Texture Ambient 0.2 Diffuse 0.8 Specular 0.3 Opacity 1 Phong Metal 1 Phong_size 9 "
      "Color 1 1 1 TexFunc ";
  text += "Plane Center 0 0 0 Normal 0 1 0 " + texture + "9 flat Vaxis 0 0 1 ";
  int x = -6;
  for (const char* function : {"1", "6", "7 flat", "8 flat", "10 solid"})
    text += fmt::format("Sphere Center {} 1 0 Rad 1 {}{} ", x += 2, texture, function);
  Scene scene = scene_of(text + "End_Scene", ".dat");
  scene.params.highlights = Highlights::kSchlick;
  ASSERT_EQ(scene.projected_textures.size(), 6U);
  EXPECT_EQ(
      count_differences(render_picture(scene, GetParam()), render_picture(scene, Isa::kScalar)), 0);
}

TEST(SamePixels, WithAndWithoutItemBuffers) {
  // The seeds are 0 to 39, and 199, which gives an ellipsoid that is sheared almost flat.
  std::vector<unsigned> seeds(41, 199);
  std::iota(seeds.begin(), seeds.end() - 1, 0);
  for (const unsigned seed : seeds) {
    Scene scene = random_scene(seed, 1 << seed % 10, {120, 80});
    // These lights lie inside, on and just off shapes, and very far away.
    const Triangle triangle = scene.all<Triangle>()[0];
    const Sphere sphere = scene.all<Sphere>()[0];
    for (const Vec3 place :
         {triangle.corners[1], sphere.centre, sphere.centre + Vec3{sphere.radius * 1.001, 0, 0},
          Vec3{1e6, 3e6, -2e6}}) {
      scene.lights.push_back(Light::point(place, Rgb::grey(0.1F)));
    }
    // A huge BuildPlan::picture_fraction makes the buffers worth building, and 0 leaves them out.
    const double ample = 1000;
    const BuiltScene built = build_scene(scene, scene.still_view(0), {Isa::kAuto, 1, ample});
    ASSERT_NE(built.buffers.item_buffer.kind, ItemBuffer::Kind::kNone);
    ASSERT_NE(built.buffers.light_buffers[1].kind, ItemBuffer::Kind::kNone);
    const Rendering plain = render_picture(scene, Isa::kAuto, 0);
    for (const Isa isa : {Isa::kScalar, Isa::kAuto}) {
      EXPECT_EQ(count_differences(render_picture(scene, isa, ample), plain), 0) << "seed " << seed;
    }
  }
}

// SIMD kernels start these rays at the BVH's entry points, and the scalar kernel at the root.
TEST_P(InstructionSet, GivesTheOcclusionOfTheScalarKernel) {
  for (unsigned seed = 0; seed < 11; ++seed) {
    Scene scene = random_scene(seed, 1 << seed, {41, 23});
    scene.params.depth = 2;
    scene.params.occlusion.rays = seed % 4 == 0 ? 70 : 7;
    // These spheres put more boxes around every point than the entry points can hold.
    for (int i = 0; seed == 5 && i < 600; ++i)
      scene.add(Sphere{{0, 0, i * 1e-3}, 30}, {Rgb::grey(1), 0});
    if (seed == 5) scene.params.occlusion.max_distance = 5;
    const Rendering scalar = render_picture(scene, Isa::kScalar);
    EXPECT_EQ(count_differences(render_picture(scene, GetParam()), scalar), 0) << "seed " << seed;
  }
}

// A plane that no ray hits keeps the integrator from skipping the packets that it finds empty.
TEST_P(InstructionSet, SkipsOnlyPacketsThatSeeNoShape) {
  Random random(5);
  for (const char* projection : {"Perspective", "Orthographic"}) {
    Scene scene = scene_of(
        fmt::format(
            "Begin_Scene Resolution 203 101 Camera Projection {} Antialiasing 8 Center 0 0 0 "
            "Viewdir 1 0.6 2 End_Camera Background 0.1 0.3 0.7 End_Scene",
            projection),
        ".dat");
    scene.materials = {{.emit = 1}, {.emit = 1, .shadow_transmittance = Rgb::grey(0.5F)}};
    const Vec3 forward = scene.cameras[0].forward;
    for (std::uint32_t i = 0; i < 60; ++i)
      scene.add(
          Ellipsoid{{{0.003, 0, 0}, {0, 0.003, 0}, {0, 0, 0.003}, forward + random.within(0.5)}},
          {Rgb::grey(1), i % 2});
    const Rendering skipping = render_picture(scene, GetParam());
    EXPECT_GT(skipping.rays.eye_hits, 50U);
    scene.add(Plane{-forward, forward}, {});
    const Rendering tracing = render_picture(scene, GetParam());
    EXPECT_EQ(count_differences(skipping, tracing), 0) << projection;
    EXPECT_EQ(skipping.rays.total(), tracing.rays.total());
  }
}

TEST(SamePixels, HoweverThePictureIsCut) {
  const Scene scene = random_scene(3, 100, {150, 70});
  const Rendering whole = render_picture(scene);
  const BuiltScene built = build_scene(scene, scene.still_view(0), {Isa::kAuto, 2});
  const auto tracer = make_tracer(built, Isa::kAuto);
  Random random(4);
  Rendering pieced;
  pieced.pixels.reshape({0, 150, {0, 70}});
  for (Rows rows; rows.end() < 70;) {
    rows = {rows.end(), std::min(random.integer(1, 12), 70 - rows.end())};
    const int cut = random.integer(1, 149);
    tracer->render({cut, 150 - cut, rows}, pieced.pixels, 0);
    tracer->render({0, cut, rows}, pieced.pixels, 0);
  }
  EXPECT_EQ(count_differences(pieced, whole), 0);
}

// The z-buffer uses no BVH, so this also compares the BVH with a search of all shapes.
TEST_P(InstructionSet, GivesTheSamePixelsByZBufferAndByRayCasting) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Scene scene = random_scene(seed, 1 << seed, {131, 77});
    scene.params.renderer = Renderer::kRaycast;
    const Rendering cast = render_picture(scene);
    scene.params.renderer = Renderer::kZbuffer;
    for (const Toggle sort : {Toggle::kOn, Toggle::kOff}) {
      scene.params.zbuffer_sort = sort;
      EXPECT_EQ(count_differences(render_picture(scene, GetParam()), cast), 0) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace mpitrace
