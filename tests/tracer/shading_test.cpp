#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/pictures.h"
#include "tests/support/scenes.h"

namespace mpitrace {
namespace {

// Returns the colour of one ray from the origin along +z, in a scene of these .rt lines.
Vec3 axis_pixel(std::string_view lines) {
  return render_picture(fmt::format("R 1 1\nC 0,0,0 0,0,1 60\n{}", lines)).middle();
}

TEST(Shading, APlainSurfaceSumsAmbientAndUnshadowedLights) {
  const std::string wall =
      "A 0.2 255,255,0\npl 0,0,4 0,0,1 255,51,255\nL 3,0,0 0.5\ndl 0,0,-1 0.1\n";
  EXPECT_TRUE(is_near(axis_pixel(wall), {0.7, 0.14, 0.5}));
  EXPECT_TRUE(is_near(axis_pixel(wall + "sp 1.5,0,2 1 9,9,9"), {0.3, 0.06, 0.1}));
  EXPECT_TRUE(is_near(axis_pixel(wall + "sp 6,0,-4 1 9,9,9"), {0.7, 0.14, 0.5}));
  EXPECT_TRUE(is_near(axis_pixel(wall + "L 0,0,9 1"), {0.7, 0.14, 0.5}));
}

TEST(Shading, GlassThatGivesMoreThanItGetsStillHasFewRays) {
  std::string panes = "R 1 1\nC 0,0,0 0,0,1 60\nset depth 256\n";
  for (int z = -20; z <= 20; ++z)
    panes += fmt::format("pl 0,0,{}.5 0,0,1 9,9,9 reflect=1 transmit=1\n", z);
  const RayCounts rays = render_picture(panes).rays;
  EXPECT_LE(rays.reflect + rays.refract, 256U * 4096);
}

TEST(Shading, AHighlightFollowsPhongsPower) {
  for (const double exponent : {0.5, 1.0, 7.0, 300.0, 20000.0}) {
    for (const double aside : {0.01, 0.3, 3.0}) {
      const Vec3 pixel = axis_pixel(fmt::format(
          "pl 0,0,4 0,0,1 0,0,0 specular=0.5 shininess={}\nL {},0,0 1", exponent, aside));
      const double expected = 0.5 * std::pow(4 / std::hypot(4, aside), exponent);
      EXPECT_TRUE(is_near(pixel, grey(expected), 1e-5 + 1e-7 * exponent)) << exponent;
    }
  }
}

TEST(Shading, FacingMirrorsAddAGeometricSeries) {
  for (const int depth : {1, 2, 5, 11}) {
    const Vec3 pixel = axis_pixel(fmt::format(
        "set depth {}\nmaterial m emit=1 reflect=0.5\npl 0,0,1 0,0,1 255,255,255 material=m\n"
        "pl 0,0,-1 0,0,1 255,255,255 material=m",
        depth));
    EXPECT_TRUE(is_near(pixel, grey(2 - std::pow(0.5, depth - 1)))) << depth;
  }
}

TEST(Shading, AGlassBallBendsARayBySnellsLaw) {
  // The ray enters at half the radius, and is turned twice by the difference of its two angles.
  const double outer = std::asin(0.5);
  const double turn = 2 * (outer - std::asin(0.5 / 1.5));
  const Vec3 target = Vec3{std::sin(turn), 0, std::cos(turn)} * 5000;
  const auto through = [&](double ior) {
    return axis_pixel(
        fmt::format("sp 0.5,0,3 2 0,0,0 transmit=0.9 ior={}\n"
                    "sp {} 10 255,255,255 emit=1",
                    ior, to_text(target)));
  };
  EXPECT_TRUE(is_near(through(1.5), grey(0.81)));
  EXPECT_TRUE(is_near(through(1.51), grey(0)));
}

TEST(Shading, APrismReflectsTotallyBeyondTheCriticalAngle) {
  const auto through = [](double ior) {
    return axis_pixel(fmt::format(
        "polyhedron 6 -1,-1,1 1,-1,1 1,-1,3 -1,1,1 1,1,1 1,1,3 0,0,0 transmit=1 ior={}\n"
        "sp 9,0,2 1 255,255,255 emit=1",
        ior));
  };
  EXPECT_TRUE(is_near(through(1.42), grey(1)));
  EXPECT_TRUE(is_near(through(1.41), grey(0)));
}

TEST(Shading, TheBackgroundShowsDirectlyAndInMirrors) {
  EXPECT_TRUE(is_near(axis_pixel("bg 255,51,0"), {1, 0.2, 0}));
  EXPECT_TRUE(is_near(axis_pixel("bg 255,51,0\nsp 0,0,3 1 0,0,0 reflect=0.5"), {0.5, 0.1, 0}));
}

TEST(Shading, SaturationCapsTheLightBeforeTheColour) {
  const std::string bright = "A 0.5 255,255,255\nL 0,0,0 1\nsp 0,0,3 1 51,51,51\n";
  EXPECT_TRUE(is_near(axis_pixel(bright), grey(0.3)));
  EXPECT_TRUE(is_near(axis_pixel(bright + "set saturate on"), grey(0.2)));
}

TEST(Shading, TheSimplerRenderersLeaveOutTheirTerms) {
  const std::string scene =
      "bg 255,255,255\nL 3,0,0 0.5\nsp 1.5,0,2 1 9,9,9\n"
      "pl 0,0,4 0,0,1 51,51,51 reflect=0.5 specular=1 shininess=2\n";
  EXPECT_TRUE(is_near(axis_pixel(scene), grey(0.5)));
  EXPECT_TRUE(is_near(axis_pixel(scene + "set renderer raycast"), grey(0.08 + 0.5 * 0.64)));
  EXPECT_TRUE(is_near(axis_pixel(scene + "set renderer flat"), grey(0.2)));
}

}  // namespace
}  // namespace mpitrace
