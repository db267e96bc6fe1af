#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace mpitrace {
namespace {

int count_lit(const Rendering& rendering) {
  return rendering.count([&](int x, int y) { return rendering.at(x, y).x > 0; });
}

// Each of these shapes is closed, and holds the ball of radius 1/2 around the origin.
constexpr std::array kShells = {"sp 0,0,0 3", "cy 0,0,0 1,2,3 3 2", "co 0,3,0 0,-1,0 4 4",
                                "cu 0,0,0 1,2,3 2", "py 0,-1,0 4 4"};

TEST(HardGeometry, AClosedShapeKeepsLightInAndOut) {
  Random random(1);
  for (const char* shell : kShells) {
    for (int view = 0; view < 6; ++view) {
      const std::string room =
          fmt::format("R 99 99\nC {} {} 150\n{} 255,255,255\n", to_text(random.within(0.25)),
                      to_text(random.direction()), shell);
      EXPECT_EQ(count_lit(render_picture(room + "L 0.1,0.2,0 1")), 99 * 99) << room;
      EXPECT_EQ(count_lit(render_picture(room + "bg 9,9,9\nL 9,9,9 1\ndl -1,-2,1 1")), 0) << room;
    }
    const Rendering outside = render_picture(fmt::format(
        "R 99 99\nC 0,0,-6 0,0,1 70\nL 0,0,0 1\npl 0,0,5 0,0,1 9,9,9\n{} 255,255,255", shell));
    EXPECT_EQ(count_lit(outside), 0) << shell;
  }
}

TEST(HardGeometry, AnOpenCylinderShowsItsInside) {
  // Looking down the axis, the ray with slope 1/4 meets the wall at depth 4, level with the light.
  const std::string tube =
      " 0,0,0 0,0,1 90\nR 8 1\nL 0,0,4 1\nbg 0,0,255\n"
      "set cylinder-origin base\ncy 0,0,2 0,0,1 3 5 255,0,0\n";
  // A lower-case camera line selects the edition of the format whose cylinders have no caps.
  const Rendering open = render_picture("c" + tube);
  EXPECT_TRUE(is_near(open.at(5, 0), {1, 0, 0}));
  EXPECT_TRUE(is_near(open.at(4, 0), {0, 0, 1}));
  EXPECT_TRUE(is_near(render_picture("C" + tube).at(4, 0), {0, 0, 0}));
}

TEST(HardGeometry, RaysAlongAnAxisMeetTheCap) {
  for (const char* way : {"0,1,0", "0,-1,0", "1,0,0", "0,0,-1"}) {
    const Rendering rendering = render_picture(
        fmt::format("R 1 1\nC 0,0,0 {0} 60\nL 0,0,0 1\ncy 0,0,0 {0} 1 2 255,255,255", way));
    EXPECT_TRUE(is_near(rendering.middle(), grey(1))) << way;
  }
}

TEST(HardGeometry, NoLightLeaksThroughAPlaneOrIntoACorner) {
  const Rendering rendering = render_picture(
      "R 301 301\nC 0,1,0 1,-0.4,1 100\nL 0,-0.001,0 1\nL 3.001,1,0 1\nL 0,1,3.001 1\n"
      "pl 0,0,0 0,1,0 255,255,255\npl 3,0,0 1,0,0 255,255,255\npl 0,0,3 0,0,1 255,255,255\n");
  EXPECT_EQ(count_lit(rendering), 0);
}

TEST_P(InstructionSet, LetsNoRayPassBetweenTriangles) {
  // Rays run exactly through the corners and edges of a bumpy grid.
  constexpr int kCells = 32;
  Random random(2);
  std::vector<Vec3> corners;
  for (int y = -1; y <= kCells + 1; ++y) {
    for (int x = -1; x <= kCells + 1; ++x) {
      corners.push_back(Vec3{2.0 * x / kCells - 1, 2.0 * y / kCells - 1, 1} *
                        random.between(3, 3.3));
    }
  }
  // This field of view, 2 atan(129/128), puts the rays' slopes at multiples of 1/64.
  Scene scene = scene_of("R 129 129\nC 0,0,0 0,0,1 90.44588151\nbg 255,255,255");
  constexpr std::size_t kRow = kCells + 3;
  for (std::size_t i = 0; i + kRow + 1 < corners.size(); ++i) {
    if (i % kRow == kRow - 1) continue;
    scene.add(Triangle{{corners[i], corners[i + 1], corners[i + kRow + 1]}}, {});
    scene.add(Triangle{{corners[i], corners[i + kRow + 1], corners[i + kRow]}}, {});
  }
  EXPECT_EQ(count_lit(render_picture(scene, GetParam())), 0);
}

struct Viewing {
  const char* name;
  double scale;
  Vec3 shift;
  double distance;
};

// A light at the eye reaches all that the eye sees, so any dark spot is acne.
TEST(HardGeometry, SurfacesNeverShadowThemselves) {
  for (const auto& [name, scale, shift, distance] :
       {Viewing{"plain", 1, {}, 8}, Viewing{"tiny", 1e-9, {}, 8}, Viewing{"vast", 1e9, {}, 8},
        Viewing{"distant", 1, {}, 1e5}, Viewing{"far from the origin", 1, {1e8, -3e7, 5e7}, 8}}) {
    const auto at = [scale = scale, shift = shift](Vec3 point) {
      return to_text(point * scale + shift);
    };
    const std::string eye = at(unit({0, 0.5, -1}) * distance);
    const Rendering rendering = render_picture(fmt::format(
        "R 201 201\nC {0} 0,-0.5,1 {1}\nL {0} 1\nbg 255,0,0\npl {2} 0.01,1,0.02 255,9,9\n"
        "sp {3} {7} 255,9,9\ncy {4} 1,2,0 {7} {7} 255,9,9\nco {5} 0,-1,0 {7} {7} 255,9,9\n"
        "cu {6} 1,1,1 {7} 255,9,9\n",
        eye, 2 * std::atan(4 / distance) / radians(1), at({0, -1, 0}), at({-2, 0, 0}), at({}),
        at({2, 1, 0}), at({0, 0, 3}), 1.5 * scale));
    // A ray that only grazes an outline may be dark.
    EXPECT_GE(count_lit(rendering), rendering.size() - 4) << name;
  }
}

TEST(HardGeometry, AHugeSphereIsAsCleanAGroundAsAPlane) {
  const std::string rest = "R 200 100\nC 0,2,-5 0,-1,1 60\nL 30,3,0 1\nsp 0,0.5,-3 1 255,255,255\n";
  const Rendering flat = render_picture(rest + "pl 0,0,0 0,1,0 255,255,255");
  for (const double radius : {1e5, 1e7, 1e10}) {
    const Rendering round =
        render_picture(rest + fmt::format("sp 0,{},0 {} 255,255,255", -radius, 2 * radius));
    EXPECT_LE(count_differences(round, flat, 1e-3), 2) << radius;
  }
}

TEST(HardGeometry, AShapeSquashedFlatKeepsItsOutline) {
  // Each shape is tilted by 0.7 radians, and then squashed along the view, which shows 8 x 8 units.
  const double pi = std::numbers::pi;
  for (const auto& [shape, area] : {std::pair("cylinder", pi * std::cos(0.7) + 2 * std::sin(0.7)),
                                    std::pair("ellipsoid", pi)}) {
    for (const double thickness : {1e-3, 1e-6, 1e-11}) {
      Scene scene =
          scene_of(fmt::format("windowDims (400,400)\nsceneAmbient (1,1,1)\nmatAmbient (1,1,1)\n"
                               "camera ((0,0,20),(0,0,0),(0,1,0),{},1,1,99)\n"
                               "scale (1,1,{})\nrotate (0.7,(3,4,0))\n{}\n",
                               2 * std::atan(0.2), thickness, shape),
                   ".sff");
      scene.params.renderer = Renderer::kRaycast;
      const Rendering cast = render_picture(scene);
      EXPECT_NEAR(count_lit(cast), area * 50 * 50, 40) << shape << thickness;
      scene.params.renderer = Renderer::kZbuffer;
      EXPECT_EQ(count_differences(render_picture(scene), cast), 0) << shape << thickness;
    }
  }
}

TEST(HardGeometry, OfTwoShapesInOnePlaceTheFirstIsSeen) {
  const Rendering rendering = render_picture(
      "R 64 64\nC 0,0,0 0,0,1 20\nset renderer flat\n"
      "sq 0,0,5 0,0,1 9 255,0,0\npl 0,0,5 0,0,1 0,255,0\ndi 0,0,5 0,0,1 9 0,0,255");
  EXPECT_EQ(count_lit(rendering), rendering.size());
}

}  // namespace
}  // namespace mpitrace
