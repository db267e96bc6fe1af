#include <gtest/gtest.h>

#include "tests/support/messages.h"
#include "tests/support/pictures.h"

namespace mpitrace {
namespace {

constexpr const char* kSffView =
    "windowDims (1,1)\nsceneAmbient (1,1,1)\ncamera ((0,0,5),(0,0,0),(0,1,0),1,1,0.1,100)\n";

Vec3 sff_pixel(std::string_view lines) {
  return render_picture(fmt::format("{}{}", kSffView, lines), ".sff").middle();
}

TEST(Sff, EachShaderAddsItsTerm) {
  // The eye ray meets a plane at 30 degrees from its normal. The light behind the eye reaches it;
  // the one along the normal is blocked. Glowing balls lie on the mirror, straight and refracted
  // rays.
  const double sine = 0.5;
  const double cosine = std::sqrt(0.75);
  const double bent = std::numbers::pi / 6 - std::asin(sine / 1.5);
  const auto ball = [](Vec3 at, double emission) {
    return fmt::format("identity\ntranslate ({})\nmatAmbient ({})\nellipsoid\n", to_text(at * 20),
                       to_text(grey(emission)));
  };
  const std::string surroundings =
      fmt::format(
          "dirLight ((0,0,1),(.5,.5,.5),(.25,.25,.25))\n"
          "dirLight (({}),(.3,.3,.3),(.2,.2,.2))\n",
          to_text({sine, 0, cosine})) +
      ball({sine, 0, cosine}, 0) + ball({cosine, 0, sine}, 0.6) + ball({0, 0, -1}, 0.7) +
      ball({-std::sin(bent), 0, -std::cos(bent)}, 0.9) +
      "identity\nyRotate 0.5235987755982988\nmatAmbient (.1,.1,.1)\nmatDiffuse (.4,.4,.4)\n"
      "matSpecular (.8,.8,.8)\nmatSpecExp 3\nmatReflection 0.5\nmatTransparent 0.25\n";
  const double unblocked_diffuse = 0.4 * 0.5 * cosine;
  const double unblocked_highlight = 0.8 * 0.25 * std::pow(sine, 3);
  const double shadowed = 0.1 + unblocked_diffuse + unblocked_highlight;
  const std::vector<std::pair<std::string, double>> shaders = {
      {"ambient", 0.1},
      {"lambert", 0.1 + unblocked_diffuse + 0.4 * 0.3},
      {"phong", shadowed + 0.4 * 0.3 + 0.8 * 0.2 * std::pow(cosine, 3)},
      {"phongS", shadowed},
      {"phongSR", shadowed + 0.5 * 0.6},
      {"phongSRT", shadowed + 0.5 * 0.6 + 0.25 * 0.7},
      {"phongSRF", shadowed + 0.5 * 0.6 + 0.25 * 0.9}};
  for (const auto& [shader, expected] : shaders) {
    EXPECT_TRUE(is_near(sff_pixel(surroundings + shader + "\nplane"), grey(expected))) << shader;
  }
}

TEST(Sff, EachTransformMovesAPointAsItsMatrixSays) {
  const std::string matrix = " ((1,2,0,4),(0,1,0,5),(0,0,2,6),(0,0,0,1))\n";
  const std::string inverse = " ((1,-2,0,6),(0,1,0,-5),(0,0,.5,-3),(0,0,0,1))\n";
  const std::vector<std::pair<std::string, Vec3>> cases = {
      {"translate (4,5,6)\n", {5, 7, 9}},
      {"scale (2,3,-4)\n", {2, 6, -12}},
      {"xRotate 1.5707963267948966\n", {1, -3, 2}},
      {"yRotate 1.5707963267948966\n", {3, 2, -1}},
      {"zRotate 1.5707963267948966\n", {-2, 1, 3}},
      {"rotate (2.0943951023931953,(1,1,1))\n", {3, 1, 2}},
      {"transform" + matrix, {9, 7, 12}},
      {"invtransform" + inverse, {9, 7, 12}},
      {"transform" + matrix + "invtransform" + inverse, {9, 7, 12}},
      {"scale (2,2,2)\ntranslate (1,0,0)\n", {4, 4, 6}},
      {"scale (2,2,2)\nidentity\n", {1, 2, 3}}};
  for (const auto& [lines, expected] : cases) {
    const Scene scene = scene_of(kSffView + lines + "taperedCyl 0.5", ".sff");
    EXPECT_TRUE(is_near(scene.all<Cone>().at(0).to_world.point({1, 2, 3}), expected)) << lines;
  }
}

TEST(Sff, NormalsStayRightUnderUnevenScalingAndShear) {
  const std::string lit =
      "dirLight ((0,0,1),(1,1,1),(0,0,0))\nlambert\nmatAmbient (0,0,0)\n"
      "matDiffuse (1,1,1)\n";
  // On x^2/4 + z^2 = 1 at x = 1, the gradient is (1/4, 0, sqrt(3/4)).
  EXPECT_TRUE(is_near(sff_pixel(lit + "translate (-1,0,0)\nscale (2,1,1)\nellipsoid"),
                      grey(std::sqrt(0.75 / (0.75 + 0.0625)))));
  const std::string shear = "transform ((1,0,0,0),(0,1,0,0),(2,0,1,0),(0,0,0,1))\n";
  EXPECT_TRUE(is_near(sff_pixel(lit + shear + "plane"), grey(1 / std::sqrt(5))));
  EXPECT_TRUE(is_near(sff_pixel(lit + shear + "cylinder"), grey(1 / std::sqrt(5))));
  // The side falls by 3 as the radius grows by 1/2; the cap is flat.
  const std::string cone = "scale (1,1,3)\ntaperedCyl 0.5";
  EXPECT_TRUE(is_near(sff_pixel(lit + "translate (.75,0,0)\n" + cone), grey(1 / std::sqrt(37))));
  EXPECT_TRUE(is_near(sff_pixel(lit + "translate (.25,0,0)\n" + cone), grey(1)));
}

TEST(Sff, NearAndFarClipEyeRays) {
  EXPECT_TRUE(is_near(sff_pixel("translate (0,0,-94)\nplane"), grey(0.2)));
  EXPECT_TRUE(is_near(sff_pixel("translate (0,0,-96)\nplane"), grey(0)));
  EXPECT_TRUE(is_near(sff_pixel("translate (0,0,4.95)\nplane"), grey(0)));
}

TEST(Sff, ASpotsAngleIsMeasuredFromItsAxis) {
  const auto under_spot = [](double angle) {
    return sff_pixel(
        fmt::format("spotLight ((1,0,1),(1,1,1),(0,0,0),(0,0,-1),{})\nlambert\nplane", angle));
  };
  EXPECT_TRUE(is_near(under_spot(0.79), grey(0.2 + 0.8 * std::sqrt(0.5))));
  EXPECT_TRUE(is_near(under_spot(0.78), grey(0.2)));
}

TEST(Sff, AntialiasAveragesAGridAndFastSharesASample) {
  const auto picture = [](std::string_view lines) {
    return render_picture(fmt::format("{}ellipsoid\n{}", kSffView, lines), ".sff");
  };
  const Rendering fine = picture("windowDims (24,24)");
  const Rendering smooth = picture("windowDims (12,12)\nantialias 2");
  const Rendering coarse = picture("windowDims (48,48)\nfast 2");
  EXPECT_EQ(coarse.count([&](int x, int y) { return coarse.at(x, y) != fine.at(x / 2, y / 2); }),
            0);
  EXPECT_EQ(smooth.count([&](int x, int y) {
    const Vec3 sum = fine.at(2 * x, 2 * y) + fine.at(2 * x + 1, 2 * y) + fine.at(2 * x, 2 * y + 1) +
                     fine.at(2 * x + 1, 2 * y + 1);
    return !is_near(smooth.at(x, y), sum / 4);
  }),
            0);
  EXPECT_GT(smooth.count([&](int x, int y) { return is_near(smooth.at(x, y), grey(0.1), 0.06); }),
            0);
}

TEST(Sff, GivesTheSamePictureAsItsRtTwin) {
  const Rendering sff = render_picture(
      "windowDims (60,80)\nsceneAmbient (.2,.2,.2)\n"
      "camera ((0,1,6),(0,1,0),(0,1,0),1.0471975511965976,1.3333333333333333,0,1e9)\n"
      "pointLight ((3,5,4),(.8,.8,.8),(.8,.8,.8))\nphongSR\nmatSpecular (.5,.5,.5)\nmatSpecExp 20\n"
      "matAmbient (1,0,0)\nmatDiffuse (1,0,0)\nmatReflection .3\ntranslate (-1,1,0)\nellipsoid\n"
      "matAmbient (0,1,1)\nmatDiffuse (0,1,1)\nidentity\nxRotate -1.5707963267948966\nplane\n"
      "translate (1.5,0,.1)\nscale (.5,.5,2)\ncylinder\n",
      ".sff");
  const Rendering rt = render_picture(
      "R 80 60\nA 0.2 255,255,255\nC 0,1,6 0,0,-1 60\nset fov-axis vertical\nset handedness right\n"
      "L 3,5,4 0.8\nmaterial m specular=0.5 shininess=20 reflect=0.3\n"
      "sp -1,1,0 2 255,0,0 material=m\npl 0,0,0 0,1,0 0,255,255 material=m\n"
      "cy 1.5,1.1,0 0,1,0 1 2 0,255,255 material=m\n");
  EXPECT_GT(sff.rays.reflect, 2000U);
  EXPECT_EQ(count_differences(sff, rt, 1e-3), 0);
}

TEST(Sff, TypingHabitsChangeNothing) {
  const auto bytes = [](const std::string& text) { return bytes_of(scene_of(text, ".sff")); };
  const std::string view = kSffView;
  EXPECT_EQ(bytes("\xef\xbb\xbf" + view + "TRANSLATE ( 1 , +2. ,\r\n 3 ) // up\r\n\r\n\tEllipsoid"),
            bytes(view + "translate (1,2,3)\nellipsoid\n"));
}

TEST(Sff, NamesTheLineAndCauseOfEachFault) {
  const auto read = [](const char* line) {
    return read_text(kSffView + std::string(line), ".sff");
  };
  EXPECT_TRUE(says(read("torus (1,2)\nplane"), 4, "warning", "'torus'"));
  EXPECT_TRUE(says(read("numSurfaces 2\nplane"), 4, "warning", "surfaces"));
  EXPECT_TRUE(says(read("translate (1,2)"), 4, "error", "3 numbers"));
  EXPECT_TRUE(says(read("translate (1,2,3\nplane"), 4, "error", "never closed"));
  EXPECT_TRUE(says(read("matSpecExp 1x"), 4, "error", "'1x'"));
  EXPECT_TRUE(says(read("camera ((0,0,5),(0,0,0),(0,1,0),60,1,1,9)"), 4, "error", "radians"));
  EXPECT_TRUE(says(read_text("plane", ".sff"), 1, "error", "no camera"));
}

}  // namespace
}  // namespace mpitrace
