#include <gtest/gtest.h>

#include <optional>

#include "tests/support/pictures.h"
#include "tests/support/scenes.h"

namespace mpitrace {
namespace {

// The scenes racket-N.rt come from a course's renderer. CourseScene computes their pixels by that
// renderer's formulas, in doubles.
struct CourseScene {
  struct Ball {
    Vec3 centre;
    double radius;
    Vec3 colour;

    std::optional<double> distance(Vec3 from, Vec3 along) const {
      const double b = dot(centre - from, along);
      const double square = b * b - dot(centre - from, centre - from) + radius * radius;
      if (square < 0 || b - std::sqrt(square) <= 0) return std::nullopt;
      return b - std::sqrt(square);
    }
  };

  const char* file;
  std::vector<Ball> balls;
  Vec3 light;
  Vec3 ambient;

  Vec3 pixel(int x, int y) const {
    const Vec3 eye{0, 0, -5};
    const Vec3 along = unit(Vec3{(x + 0.5) / 100 - 1, 1 - (y + 0.5) / 100, 0} - eye);
    const auto depth = [&](const Ball& ball) { return ball.distance(eye, along).value_or(1e9); };
    const Ball met = std::ranges::min(balls, {}, depth);
    if (!met.distance(eye, along)) return {};
    const Vec3 point = eye + along * depth(met);
    const bool shadowed = std::ranges::any_of(balls, [&](const Ball& ball) {
      return ball.distance(point + light * 1e-4, light).has_value();
    });
    const double diffuse = shadowed ? 0 : std::max(0.0, dot(unit(point - met.centre), light));
    const Vec3 sum = min(ambient + grey(diffuse), grey(1));
    return {sum.x * met.colour.x, sum.y * met.colour.y, sum.z * met.colour.z};
  }
};

TEST(Racket, TheThreeScenesFollowTheCoursesFormulas) {
  const Vec3 orange{1, 165.0 / 255, 0};
  const CourseScene::Ball red{{0, 0, 3}, 1, {1, 0, 0}};
  const std::vector<CourseScene> scenes = {
      {"racket-1.rt", {red}, unit({-1, 1, -1}), grey(0.2)},
      {"racket-2.rt", {red, {{1, 0, 5}, 1, orange}}, unit({-1, 1, -1}), grey(0.2)},
      {"racket-3.rt",
       {{{1, -1, 4}, 2, orange}, {{-1, 1, 2.75}, 0.6, {0, 0, 1}}},
       unit({-1, 1, -0.5}),
       {0.2, 0.2, 0.3}}};
  for (const CourseScene& scene : scenes) {
    const Rendering rendering = render_picture(shipped_scene(scene.file));
    ASSERT_EQ(rendering.size(), 200 * 200);
    EXPECT_EQ(rendering.count([&](int x, int y) {
      return !is_near(rendering.at(x, y), scene.pixel(x, y), 0.5 / 255);
    }),
              0)
        << scene.file;
  }
}

}  // namespace
}  // namespace mpitrace
