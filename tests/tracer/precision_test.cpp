#include <fmt/format.h>
#include <gtest/gtest.h>

#include "common/formats/geometry/facets.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace mpitrace {
namespace {

constexpr std::string_view kSunlight = "R 160 120\nA 0.2 255,255,255\ndl -3,5,-4 0.8\n";

// Returns the lines of a few shapes on a square, which cast shadows, reflect and refract.
std::string still_life(Vec3 at, double size) {
  const auto point = [&](Vec3 offset) { return to_text(at + offset * size); };
  return fmt::format(
      "sq {} 0,1,0 {} 200,200,200 checks=90,90,90\nsp {} {} 220,60,60 reflect=0.3\n"
      "sp {} {} 60,200,60 transmit=0.7\ncu {} 1,3,0 {} 60,60,220\ncy {} 1,1,0 {} {} 200,200,60\n",
      point({}), 6 * size, point({0, 0.5, 0}), size, point({0.7, 0.3, -0.8}), 0.5 * size,
      point({-0.9, 0.4, -0.3}), 0.4 * size, point({1.2, 0.5, 0.5}), 0.2 * size, size);
}

std::string camera_on(Vec3 at, double size, double distance = 3) {
  return fmt::format("C {} 0,-1,3 {}\n", to_text(at + unit({0, 1, -3}) * (distance * size)),
                     2 * std::atan(1.8 / distance) / radians(1));
}

Rendering render_in_sunlight(const std::string& lines) {
  return render_picture(std::string(kSunlight) + lines);
}

TEST(Precision, AFrameEqualsTheStillWhereverTheFirstEyeWas) {
  const std::string shapes =
      std::string(kSunlight) + "pl 0,-1,0 0,1,0 99,99,99\n" + still_life({}, 1);
  const Scene movie =
      scene_of(shapes + "keyframe 1 0,1e7,-1e7 0,0,0 50\nkeyframe 2 0,1,-3 0,0,0 50\n");
  const Scene still = scene_of(shapes + "keyframe 1 0,1,-3 0,0,0 50\nkeyframe 2 0,1,-3 0,0,0 50\n");
  EXPECT_EQ(count_differences(render_view(movie, movie.views.at(1)),
                              render_view(still, still.views.at(1))),
            0);
}

// A group of shapes looks as it does alone at the origin, wherever the other groups are.
TEST(Precision, EachOfSeveralDistantGroupsIsSharp) {
  const std::vector<std::pair<Vec3, double>> groups = {
      {{}, 1}, {{3e8, 0, 1e8}, 1}, {{-5e5, 2e5, 1e5}, 10}, {{40, 0, -90}, 1e-5}};
  std::string all;
  for (const auto& [at, size] : groups) all += still_life(at, size);
  for (const double distance : {3.0, 300.0}) {
    const Rendering alone = render_in_sunlight(camera_on({}, 1, distance) + still_life({}, 1));
    for (const auto& [at, size] : groups) {
      EXPECT_LE(
          count_differences(render_in_sunlight(camera_on(at, size, distance) + all), alone, 0.02),
          20)
          << to_text(at) << " from " << distance;
    }
  }
}

// Returns the lines of fifty unit spheres within 10 of the origin, but well away from the z axis.
std::string crowd() {
  Random random(1);
  std::string lines;
  for (int i = 0; i < 50; ++i)
    lines += fmt::format("sp {} 1 200,200,200\n",
                         to_text(random.within(3) + Vec3{i % 2 * 14 - 7.0, 0, 0}));
  return lines;
}

TEST(Precision, ACloseUpOfTinyPolygonsIsSharp) {
  const auto pyramid = [](Vec3 at, double size) {
    return camera_on(at, size) +
           fmt::format("py {0} {1} {1} 200,60,60\nsq {0} 0,1,0 {2} 200,200,200\n", to_text(at),
                       size, 5 * size);
  };
  const Rendering alone = render_in_sunlight(pyramid({}, 1));
  for (const auto& [at, size] :
       {std::pair(Vec3{7, 40, 0}, 1e-5), std::pair(Vec3{1e4, 90, 0}, 1e-3)})
    EXPECT_LE(count_differences(render_in_sunlight(pyramid(at, size) + crowd()), alone, 0.02), 20)
        << size;
}

TEST(Precision, ALongLensSeesPastTheShapesAroundTheEye) {
  const std::string view =
      "C 0,0,0 0,0,1 2e-5\nsp 0,0,1e7 1 200,60,60\nsp 0.7,-0.5,9999999 0.5 9,200,9\n";
  EXPECT_LE(count_differences(render_in_sunlight(view + crowd()), render_in_sunlight(view), 0.02),
            20);
}

TEST(Precision, TheGroundIsSharpAmongLargerPlanets) {
  const std::string view = camera_on({}, 1) + "sp 0,0.5,0 1 200,60,60\n";
  std::string planets = "sp 0,-6e6,0 12e6 200,200,200\n";
  for (int i = 1; i <= 12; ++i) planets += fmt::format("sp {}e9,-1e10,0 1e8 9,9,9\n", i);
  // The horizon dips a little.
  EXPECT_LE(count_differences(render_in_sunlight(view + planets),
                              render_in_sunlight(view + "pl 0,0,0 0,1,0 200,200,200\n"), 0.02),
            160);
}

TEST(Precision, AnEyeOnAWallStillSeesTheFirstOfTwoCoplanarShapes) {
  const Rendering rendering = render_picture(
      "R 64 64\nset renderer flat\nC 0.3,1.1,-7.7 0,-1,7 9\npl 0,0,-7.7 0,0,1 0,0,255\n"
      "sq 0,0.1,0 0,1,0 30 255,0,0\npl 0,0.1,0 0,1,0 0,255,0\n" +
      crowd());
  EXPECT_EQ(rendering.count([&](int x, int y) { return rendering.at(x, y).x == 1; }), 64 * 64);
}

TEST(Precision, ClippingHidesNothingInAnotherBrick) {
  Scene scene = scene_of("R 9 9\nset renderer flat\nC 0,0,0 0,0,1 9\n" + crowd());
  scene.clips = {{{0, 0, 50}, {0, 0, -1}}};
  scene.materials.push_back({.extended = {.clips = 1}});
  scene.add(Sphere{{0, 0, 50}, 5},
            {{0, 1, 0}, static_cast<std::uint32_t>(scene.materials.size() - 1)});
  for (int i = 0; i < 9; ++i) scene.add(Sphere{{0, 0, 30.0 + i}, 1}, {{1, 0, 0}});
  EXPECT_TRUE(is_near(render_picture(scene, {.max_brick_bytes = 100}).middle(), {1, 0, 0}));
}

TEST(Precision, InstancesFarApartAreEachSharp) {
  const auto render_at = [](Vec3 viewed, const std::vector<Vec3>& places) {
    Scene scene = scene_of(std::string(kSunlight) + camera_on(viewed, 1));
    scene.materials = {{}};
    Mesh& mesh = scene.meshes.emplace_back();
    mesh.box = {{-2, 0, -2}, {2, 1, 2}};
    mesh.materials = 1;
    add_facet({{Vec3{-2, 0, -2}, {0, 0, 2}, {2, 0, -2}}}, {Rgb::grey(1)}, mesh);
    add_facet({{Vec3{-1, 0, 0}, {0, 1, 0}, {0.3, 0, -1}}}, {{1, 0, 0}}, mesh);
    for (const Vec3& place : places)
      scene.instances.push_back({.map = {.origin = place}, .colour = Rgb::grey(1)});
    return render_picture(scene);
  };
  const std::vector<Vec3> places = {{}, {9, 0, 90}, {1e9 + 0.3, 0, -4e8}};
  const Rendering alone = render_at({}, {{}});
  ASSERT_GT(alone.rays.eye_hits, 5000U);
  EXPECT_LE(count_differences(render_at(places[2], places), alone, 0.02), 20);
}

TEST(Precision, AnEyeOnATiltedPlaneDoesNotSeeIt) {
  const Rendering rendering = render_in_sunlight(
      "C 0.1,0.2,0.3 0,0,1 90\npl 0.1,0.2,0.3 1,7,2 255,255,255\nsp 7,7,-70 1 9,9,9\n"
      "sp 7,9,-70 1 9,9,9\nsp 7,5,-70 1 9,9,9\nsp 9,7,-70 1 9,9,9\n");
  EXPECT_EQ(rendering.rays.eye_hits, 0U);
}

TEST(Precision, APackedNormalErrsByUnderFiveThousandthsOfADegree) {
  Random random(5);
  for (int i = 0; i < 20000; ++i) {
    const Vec3 normal = random.direction();
    const double scale = i % 3 == 0 ? 1e-200 : 7;
    EXPECT_LT(length(PackedNormal::of(normal * scale).direction() - normal), radians(0.005));
  }
  for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, -1, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}})
    EXPECT_EQ(PackedNormal::of(axis).direction(), axis);
}

}  // namespace
}  // namespace mpitrace
