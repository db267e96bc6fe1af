#include <fmt/format.h>
#include <gtest/gtest.h>

#include "common/formats/geometry/facets.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/random_scene.h"
#include "tests/support/scenes.h"
#include "worker/kernel/build/partition.h"
#include "worker/kernel/build/unpack_shapes.h"
#include "worker/render/build_scene.h"
#include "worker/render/flatten.h"

namespace mpitrace {
namespace {

TEST(Build, ThreadsPartitionAsOneDoes) {
  Random random(1);
  for (const double boundary : {-2.0, -0.9, 0.0, 0.3, 0.99, 2.0}) {
    std::vector<PrimRef> prims;
    for (std::uint32_t id = 0; id < 5 * kPrimsPerChunk + 77; ++id)
      prims.emplace_back(random.within(1), 1, SphereTag{0, id});
    const auto is_near = [&](const PrimRef& prim) { return prim.centre(0) < boundary; };
    const std::size_t expected = std::ranges::count_if(prims, is_near);
    EXPECT_EQ(partition(prims, 3, is_near), expected);
    EXPECT_TRUE(std::ranges::is_partitioned(prims, is_near));
    std::vector<bool> seen(prims.size());
    for (const PrimRef& prim : prims) seen[prim.sphere_tag().id] = true;
    EXPECT_EQ(std::ranges::count(seen, false), 0);
  }
}

TEST(Build, ThreadsChangeNoPixel) {
  const Scene scene = random_scene(2, 20000, {80, 60});
  EXPECT_EQ(count_differences(render_picture(scene, {Isa::kAuto, 5}), render_picture(scene)), 0);
}

TEST(Build, ManyBricksShowWhatOneDoes) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    Scene scene = random_scene(seed, 150, {97, 61});
    scene.params.depth = 2;
    // As in an instanced mesh, a smooth triangle in another brick may shadow itself.
    scene.blocks[0].indexed.normal_sets[0].clear();
    scene.params.channels = scene_of("C 0,0,0 0,0,1 70\nset aov id").params.channels;
    const BuildPlan small{Isa::kAuto, 2, 1, 9000};
    ASSERT_GT(build_scene(scene, scene.still_view(0), small).bricks.size(), 8U);
    const Rendering whole = render_picture(scene);
    const Rendering split = render_picture(scene, small);
    EXPECT_LE(count_differences(split, whole, 1e-3), 12) << "seed " << seed;
    const auto id_differs = [&](int x, int y) {
      return std::bit_cast<std::uint32_t>(split.pixels.row(y)[3 * 97 + x]) !=
             std::bit_cast<std::uint32_t>(whole.pixels.row(y)[3 * 97 + x]);
    };
    EXPECT_EQ(split.count(id_differs), 0) << "seed " << seed;
    EXPECT_EQ(count_differences(render_picture(scene, {Isa::kScalar, 1, 0, 9000}), split), 0);
  }
}

TEST_P(InstructionSet, ShowsTheFirstOfManyCoincidentSpheres) {
  Scene scene = scene_of("R 64 64\nC 0,0,0 0,0,1 60\nset renderer flat\nbg 255,0,0");
  scene.materials = {{}};
  Random random(3);
  std::vector<Vec3> centres(300);
  for (Vec3& centre : centres) centre = random.within(3) + Vec3{0, 0, 9};
  for (int copy = 0; copy < 40; ++copy) {
    for (const Vec3& centre : centres)
      scene.add(Sphere{centre, 0.3}, {{copy == 0 ? 1.0F : 0, 1, 0}});
  }
  const Rendering rendering = render_picture(scene, GetParam());
  EXPECT_GT(rendering.rays.eye_hits, 500U);
  EXPECT_EQ(rendering.count([&](int x, int y) { return rendering.at(x, y).x != 1; }), 0);
}

TEST(Build, ACuboidLooksLikeItsSixFaces) {
  Scene whole = random_scene(4, 0, {120, 90});
  whole.params.depth = 3;
  Scene faces = whole;
  Random random(6);
  for (std::uint32_t i = 0; i < 200; ++i) {
    const Affine turn = rotation(random.direction(), i);
    const Cuboid cuboid{{turn.x * random.between(0.01, 1), turn.y * -0.4,
                         turn.z * random.between(0.1, 2), random.direction() * 9}};
    whole.add(cuboid, {Rgb::grey(0.8F), i % 4});
    for (const Quad& face : faces_of(cuboid)) faces.add(face, {Rgb::grey(0.8F), i % 4});
  }
  EXPECT_LE(count_differences(render_picture(whole), render_picture(faces), 1e-3), 8);
}

TEST(Build, AWallOfCubesHasNoSeams) {
  // This field of view, 2 atan(65/64), sends every fourth ray exactly through a seam.
  const std::string view = "R 65 65\nC 0,0,0 0,0,1 90.88829104\nL 0,0,0 1\n";
  std::string cubes;
  for (int i = 0; i < 20 * 20; ++i)
    cubes += fmt::format("cu {},{},8.5 1 255,255,255\n", i % 20 - 9.5, (i - i % 20) / 20.0 - 9.5);
  EXPECT_EQ(count_differences(render_picture(view + cubes),
                              render_picture(view + "pl 0,0,8 0,0,1 255,255,255"), 1e-5),
            0);
}

Scene cloud_of(int spheres) {
  Scene scene = random_scene(1, 0, {16, 16});
  Random random(7);
  for (int i = 0; i < spheres; ++i) scene.add(Sphere{random.within(1), 0.004}, {Rgb::grey(1)});
  return scene;
}

TEST(Build, ASphereTakesLittleMoreThanItsRecordAndTag) {
  constexpr int kSpheres = 100'000;
  for (const Isa isa : {Isa::kScalar, Isa::kAuto})
    EXPECT_LT(flattened_size(build_scene(cloud_of(kSpheres), {isa})), (16 + 8 + 24) * kSpheres);
}

// The sum of the leaves' areas is the expected number of shape tests for a random ray, times a
// constant.
TEST(Build, DiagonalRodsGetTightBoxesAmongAnyNumberOfSpheres) {
  for (const int spheres : {0, 1000, 300'000}) {
    Scene scene = cloud_of(spheres);
    Random random(8);
    for (int i = 0; i < 100; ++i)
      scene.add(Cylinder{random.within(0.1) - Vec3{1, 1, 1}, {2, 2, 2}, 1e-3}, {Rgb::grey(1)});
    const BuiltScene built = build_scene(scene, scene.still_view(0), {Isa::kScalar, 1, 0});
    constexpr std::size_t kWidth = 4;
    const std::span<const float> nodes = built.bricks.at(0).parts[kOpaque].bvh.nodes;
    double area = 0;
    for (std::size_t node = 0; node < nodes.size(); node += Bvh::kNodeArrays * kWidth) {
      for (std::size_t child = node; child < node + kWidth; ++child) {
        const Ref kind = std::bit_cast<Ref>(nodes[child + Bvh::kBoxPlanes * kWidth]) & kKindMask;
        const double side = (nodes[child + kWidth] - nodes[child]) / built.main_space.scale;
        if (kind > kSphereKind && kind < kFirstLooseKind) area += side * side;
      }
    }
    // A whole rod's box has a side of 2.
    EXPECT_GT(area, 0);
    EXPECT_LT(area, 100 * 2 * 2 / 50.0) << spheres;
  }
}

TEST(Build, LongDiagonalInstancesAreSplitAndLookLikeCopies) {
  Scene copied = random_scene(5, 0, {120, 90});
  copied.params.depth = 1;
  Scene instanced = copied;
  Mesh& rod = instanced.meshes.emplace_back();
  rod.box = {{-9, 0, 0}, {9, 0.1, 0.1}};
  rod.materials = 1;
  add_facet({{Vec3{-9, 0, 0}, {9, 0, 0}, {0, 0.1, 0.1}}}, {Rgb::grey(1)}, rod);
  Random random(9);
  constexpr int kRods = 300;
  for (int i = 0; i < kRods; ++i) {
    Instance instance{.map = rotation(random.direction(), i), .colour = Rgb::grey(1)};
    instance.map.origin = random.within(8);
    instanced.instances.push_back(instance);
    add_instance_copy(rod, instance, 1, copied);
  }
  EXPECT_LE(count_differences(render_picture(instanced), render_picture(copied), 1e-3), 4);
  const BuiltScene built = build_scene(instanced, instanced.still_view(0), {});
  EXPECT_GT(built.top_levels[kOpaque].meshes.nodes.size(), 10U * kRods * Bvh::kNodeArrays);
}

}  // namespace
}  // namespace mpitrace
