#include <gtest/gtest.h>

#include "common/formats/geometry/convex_hull.h"
#include "common/formats/geometry/polygons.h"
#include "common/formats/geometry/smoothing.h"
#include "tests/support/random.h"

namespace mpitrace {
namespace {

TEST(Triangulate, CoversAStarWithoutOverlap) {
  Random random(1);
  for (int count = 5; count < 150; count += 7) {
    const auto [u, v] = tangent_frame(random.direction());
    const double step = 2 * std::numbers::pi / count;
    std::vector<Vec3> corners(count);
    for (int i = 0; i < count; ++i) {
      corners[i] = (u * std::cos(i * step) + v * std::sin(i * step)) * random.between(1, 5);
    }
    double expected = 0;
    for (int i = 0; i < count; ++i) {
      expected += length(corners[i]) * length(corners[(i + 1) % count]) * std::sin(step);
    }
    double covered = 0;
    for (const auto [a, b, c] : triangulate(corners)) {
      covered += length(cross(corners[b] - corners[a], corners[c] - corners[a]));
    }
    EXPECT_NEAR(covered, expected, 1e-9) << count;
  }
}

TEST(ConvexHull, OfACubeIgnoresInnerPoints) {
  std::vector<Vec3> points = {{0.5, 0.5, 0.5}, {0.5, 0.5, 0}};
  for (const double x : {0, 1}) {
    for (const double y : {0, 1}) points.insert(points.end(), {{x, y, 0}, {x, y, 1}});
  }
  const auto faces = convex_hull(points);
  EXPECT_EQ(faces.size(), 6U);
  double volume = 0;
  for (const auto& face : faces) volume += dot(face[0], area_vector(face)) / 6;
  EXPECT_NEAR(volume, 1, 1e-12);
}

TEST(SmoothNormals, OfACubePointAwayFromItsCentreUnlessItsEdgesAreCreases) {
  std::vector<Vec3> points;
  for (const double x : {-1, 1}) {
    for (const double y : {-1, 1}) points.insert(points.end(), {{x, y, -1}, {x, y, 1}});
  }
  std::vector<Facet::Values> triangles;
  for (const auto& face : convex_hull(points))
    triangles.insert(triangles.end(), {{face[0], face[1], face[2]}, {face[0], face[2], face[3]}});
  const auto round = smooth_normals(triangles, 91);
  const auto sharp = smooth_normals(triangles, 90);
  ASSERT_EQ(round.size(), 12U);
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    const auto& [a, b, c] = triangles[i];
    for (int corner = 0; corner < 3; ++corner) {
      EXPECT_LT(length(round[i][corner] - triangles[i][corner] / std::sqrt(3)), 1e-6);
      EXPECT_LT(length(sharp[i][corner] - cross(b - a, c - a) / 4), 1e-12);
    }
  }
}

}  // namespace
}  // namespace mpitrace
