#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numbers>

#include "tests/support/pictures.h"
#include "tests/support/scenes.h"

namespace mpitrace {
namespace {

constexpr double kPi = std::numbers::pi;

// Renders a tiny area of a white floor around the origin, from just above.
Rendering floor_at_origin(std::string_view lines, std::string_view size = "1 1") {
  return render_picture(fmt::format(
      "R {}\nC 0,0.01,0 0,-1,0 60 ortho=1e-5\npl 0,0,0 0,1,0 255,255,255\n{}", size, lines));
}

TEST(SoftLight, ADiscLightIsTheMeanOfItsPoints) {
  // This is the mean cosine over a disc of radius 3 at height 4.
  const double expected = 2 * 4 * (5 - 4) / 9.0;
  EXPECT_TRUE(is_near(floor_at_origin("set light-samples 1024\nL 0,4,0 1 radius=3").middle(),
                      grey(expected), 1e-3));
}

// Returns the integral of the cosine at the origin over [0, a] x [0, b] at height h.
double cosine_over_rectangle(double a, double b, double h) {
  const double far = std::sqrt(a * a + b * b + h * h);
  return h * (a * std::asinh(b / std::hypot(a, h)) + b * std::asinh(a / std::hypot(b, h)) -
              h * std::atan(a * b / (h * far)));
}

TEST(SoftLight, AnEdgeHidesItsShareOfAnAreaLight) {
  for (const double edge : {-0.8, -0.25, 0.0, 0.6}) {
    // The square is halfway up to the light, so it hides the part where x > 2 * edge.
    const Rendering rendering = floor_at_origin(fmt::format(
        "set light-samples 4096\narea 0,2,0 0,-1,0 4 3 1\nsq {},1,0 0,1,0 20 0,0,0", edge + 10));
    const double seen =
        2 * (cosine_over_rectangle(2, 1.5, 2) + cosine_over_rectangle(2 * edge, 1.5, 2));
    EXPECT_TRUE(is_near(rendering.middle(), grey(seen / 12), 1e-3)) << edge;
  }
}

TEST(SoftLight, FalloffGoesWithTheSquare) {
  EXPECT_TRUE(is_near(floor_at_origin("L 0,6,0 1 falloff=2").middle(), grey(1 / 9.0)));
}

TEST(SoftLight, GlassTintsItsShadowAtEachHit) {
  for (const char* glass : {"sp 0,2,0 1", "cu 0,2,0 1", "cy 0,2,0 1,0,0 1 1"}) {
    const Rendering rendering =
        floor_at_origin(fmt::format("L 0,6,0 1\n{} 0,0,0 transmit=0.8 tint=255,127.5,0", glass));
    EXPECT_TRUE(is_near(rendering.middle(), {0.64, 0.16, 0})) << glass;
  }
}

// A ball that subtends the half-angle t, at the angle z from the normal, hides sin^2 t cos z.
TEST(Occlusion, ABallHidesItsFormFactor) {
  const std::string ball = "set ao-samples 4096\nsp 3,4,0 6 0,0,0\n";
  const double open = 1 - 0.36 * 0.8;
  EXPECT_TRUE(is_near(floor_at_origin(ball + "A 0.5 255,255,255").middle(), grey(open / 2), 2e-3));
  EXPECT_TRUE(is_near(floor_at_origin(ball + "set sky-light 1").middle(), grey(open), 3e-3));
}

TEST(Occlusion, LooksNoFartherThanItsDistance) {
  const Rendering rendering = floor_at_origin(
      "set ao-samples 4096\nset ao-distance 2\nA 1 255,255,255\npl 0,1,0 0,1,0 0,0,0");
  EXPECT_TRUE(is_near(rendering.middle(), grey(0.25), 2e-3));
}

TEST(Sampling, ErrorFallsFasterThanTheRootOfTheSamples) {
  const auto error = [](int samples) {
    const Rendering rendering = floor_at_origin(
        fmt::format("set samples {}\nset ao-samples 1\nA 1 255,255,255\nsp 3,4,0 6 0,0,0", samples),
        "32 32");
    double squares = 0;
    for (int i = 0; i < rendering.size(); ++i)
      squares += std::pow(rendering.at(i % 32, i / 32).x - (1 - 0.36 * 0.8), 2);
    return std::sqrt(squares / rendering.size());
  };
  for (const int samples : {3, 4, 16, 50, 256})
    EXPECT_LT(error(4 * samples), error(samples) / 2) << samples;
}

TEST(Sampling, APixelGetsTheShareThatAnEdgeCovers) {
  const std::string wall =
      "R 1 1\nC 0,0,0 0,0,1 60 ortho=1\nsq 5.2,0,3 0,0,1 10 255,255,255 emit=1\n";
  for (const int samples : {16, 64, 1024}) {
    EXPECT_TRUE(is_near(render_picture(fmt::format("{}set samples {}", wall, samples)).middle(),
                        grey(0.3), 1.0 / samples));
  }
}

TEST(Sampling, AdaptiveSamplingSpendsItsRaysOnEdges) {
  const std::string ball =
      "R 200 150\nC 0,0,0 0,0,1 60\nsp 0,0,5 3 255,255,255 emit=1\nset samples 64\n";
  const Rendering full = render_picture(ball);
  const Rendering thrifty = render_picture(ball + "set adaptive 0.01");
  EXPECT_LT(thrifty.rays.eye * 5, full.rays.eye);
  EXPECT_EQ(count_differences(thrifty, full, 0.02), 0);
}

TEST(Fresnel, GlassReflectsThePublishedShares) {
  const auto reflected = [](double degrees) {
    const double angle = degrees * kPi / 180;
    return render_picture(fmt::format("R 1 1\nbg 255,255,255\nC 0,1,0 {},{},0 60\npl 0,-1,0 0,1,0 "
                                      "0,0,0\npl 0,0,0 0,1,0 0,0,0 transmit=1 ior=1.5 fresnel=1",
                                      std::sin(angle), -std::cos(angle)))
        .middle();
  };
  EXPECT_TRUE(is_near(reflected(0), grey(0.04)));
  // At Brewster's angle only one polarisation comes back.
  EXPECT_TRUE(is_near(reflected(std::atan(1.5) * 180 / kPi), grey(std::pow(1.25 / 3.25, 2) / 2)));
  EXPECT_TRUE(is_near(reflected(80), grey(0.3877), 1e-4));
}

TEST(Lens, BlursAnEdgeByItsCircleOfConfusion) {
  const auto seen = [](double edge, double depth) {
    return render_picture(fmt::format("R 1 1\nset samples 4096\nC 0,0,0 0,0,1 0.01 aperture=1 "
                                      "focus=4\nsq {},0,{} 0,0,1 20 255,255,255 emit=1",
                                      edge + 10, depth))
        .middle();
  };
  for (const double depth : {1.0, 12.0}) {
    const double radius = 0.5 * std::abs(depth - 4) / 4;
    for (const double share : {-0.7, 0.0, 0.4}) {
      const double segment = (std::acos(share) - share * std::sqrt(1 - share * share)) / kPi;
      EXPECT_TRUE(is_near(seen(share * radius, depth), grey(segment), 3e-3)) << depth;
    }
  }
  EXPECT_TRUE(is_near(seen(0.002, 4), grey(0)));
  EXPECT_TRUE(is_near(seen(-0.002, 4), grey(1)));
}

TEST(Lens, AnOrthographicCameraIgnoresDistance) {
  for (const double depth : {3, 3000}) {
    const Rendering rendering = render_picture(fmt::format(
        "R 200 200\nC 0,0,0 0,0,1 60 ortho=4\nsp 0.5,0,{} 2 255,255,255 emit=1", depth));
    EXPECT_NEAR(rendering.count([&](int x, int y) { return rendering.at(x, y).x > 0; }),
                kPi * 50 * 50, 20);
  }
}

}  // namespace
}  // namespace mpitrace
