#include <gtest/gtest.h>

#include "common/formats/geometry/convex_hull.h"
#include "common/formats/geometry/facets.h"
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

// This is the bound of PackedNormal.
constexpr double kPackingError = radians(0.004);

TEST(SmoothNormals, OfACubePointAwayFromItsCentreUnlessItsEdgesAreCreases) {
  std::vector<Vec3> points;
  for (const double x : {-1, 1}) {
    for (const double y : {-1, 1}) points.insert(points.end(), {{x, y, -1}, {x, y, 1}});
  }
  Shapes cube;
  for (const auto& face : convex_hull(points)) {
    add_facet({{face[0], face[1], face[2]}}, {}, cube);
    add_facet({{face[0], face[2], face[3]}}, {}, cube);
  }
  const IndexedTriangles& triangles = cube.blocks.at(0).indexed;
  NormalSet round;
  NormalSet sharp;
  smooth_normals(triangles, 91, {}, 1, round);
  smooth_normals(triangles, 90, {}, 1, sharp);
  ASSERT_EQ(round.normals.size(), 12U);
  for (std::size_t i = 0; i < triangles.faces.size(); ++i) {
    const auto corners = triangles.triangle(triangles.faces[i]).corners;
    for (int corner = 0; corner < 3; ++corner)
      EXPECT_LT(length(unit(round.normals[i][corner].direction()) - unit(corners[corner])),
                kPackingError);
    EXPECT_EQ(sharp.normals[i], CornerNormals{});
  }
}

// Each wedge of an irregular fan is weighted by its angle, which is computed here with acos().
TEST(SmoothNormals, AreWeightedByAngleAcrossPointsThatNearlyCoincide) {
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    Shapes fan;
    Vec3 sum;
    for (int i = 0; i < 5; ++i) {
      Vec3 a = random.within(1);
      Vec3 b = random.within(1);
      if (cross(a, b).z < 0) std::swap(a, b);
      sum = sum + unit(cross(a, b)) * std::acos(dot(unit(a), unit(b)));
      add_facet({{random.within(1e-9), a, b}}, {}, fan);
    }
    const IndexedTriangles& triangles = fan.blocks.at(0).indexed;
    NormalSet set;
    smooth_normals(triangles, 180, {}, 1, set);
    for (std::size_t i = 0; i < triangles.faces.size(); ++i) {
      // A normal that points into its triangle is replaced by the triangle's.
      const Vec3 face = unit(triangles.triangle(triangles.faces[i]).area_vector());
      const Vec3 expected = dot(sum, face) > 0 ? unit(sum) : face;
      const PackedNormal normal = set.normals[i][0];
      EXPECT_LT(length((normal.bits == 0 ? face : unit(normal.direction())) - expected),
                kPackingError);
    }
  }
}

}  // namespace
}  // namespace mpitrace
