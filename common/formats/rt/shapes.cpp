#include "common/formats/rt/shapes.h"

#include <fmt/format.h>

#include <array>

#include "common/base/parallel_for.h"
#include "common/formats/limits.h"

namespace mpitrace {
namespace {

Vec3 optional_direction(RtLine& line) {
  return line.next_is_list() ? line.direction("the axis") : Vec3{0, 1, 0};
}

// Returns a square whose area vector points along `normal`.
std::array<Vec3, 4> square_corners(Vec3 centre, Vec3 normal, double side) {
  const TangentFrame axes = tangent_frame(normal);
  const Vec3 u = axes.u * (side / 2);
  const Vec3 v = axes.v * (side / 2);
  return {centre - u - v, centre + u - v, centre + u + v, centre - u + v};
}

}  // namespace

void RtShapes::sphere(RtLine& line) {
  const Vec3 centre = line.point("the centre");
  const double diameter = line.size("the diameter");
  builder_.add_sphere(centre, diameter / 2, style(line));
}

void RtShapes::plane(RtLine& line) {
  const Vec3 point = line.point("the point");
  const Vec3 normal = line.direction("the normal");
  builder_.add_plane(point, normal, style(line));
}

void RtShapes::square(RtLine& line) {
  const Vec3 centre = line.point("the centre");
  const Vec3 normal = line.direction("the normal");
  const double side = line.size("the side");
  builder_.add_polygon(square_corners(centre, normal, side), {}, style(line));
}

void RtShapes::cylinder(RtLine& line) {
  const Vec3 point = line.point("the position");
  const Vec3 axis = line.direction("the axis");
  std::optional<Rgb> colour;
  // The colour may come before the sizes.
  if (std::ranges::count(line.peek(), ',') > 1) colour = line.colour();
  const double diameter = line.size("the diameter");
  const double height = line.size("the height");
  builder_.add_cylinder({point, axis * height, diameter / 2}, style(line, colour));
}

void RtShapes::triangle(RtLine& line) {
  const std::array corners = {line.point("the first corner"), line.point("the second corner"),
                              line.point("the third corner")};
  builder_.add_polygon(corners, {}, style(line));
}

void RtShapes::cube(RtLine& line) {
  const Vec3 centre = line.point("the centre");
  const Vec3 axis = optional_direction(line);
  const double side = line.size("the side");
  // At 45 degrees, two faces have no edge that is nearest to horizontal, and the order of their
  // corners turns a pattern. Scenes were made for the hull's order.
  if (std::abs(axis.y * axis.y - 0.5) < 1e-9) {
    std::vector<Vec3> corners;
    for (const double along : {-side / 2, side / 2}) {
      std::ranges::copy(square_corners(centre + axis * along, axis, side),
                        std::back_inserter(corners));
    }
    return builder_.add_convex_hull(corners, style(line));
  }
  const auto [u, v] = tangent_frame(axis);
  builder_.add_cuboid({u * (side / 2), v * (side / 2), axis * (side / 2), centre}, style(line));
}

void RtShapes::pyramid(RtLine& line) {
  const Vec3 centre = line.point("the centre of the base");
  const Vec3 axis = optional_direction(line);
  const double side = line.size("the side");
  const double height = line.next_is_number() ? line.size("the height") : side;
  const auto [a, b, c, d] = square_corners(centre, axis, side);
  builder_.add_convex_hull(std::array{a, b, c, d, centre + axis * height}, style(line));
}

void RtShapes::cone(RtLine& line) {
  const Vec3 point = line.point("the position");
  const Vec3 axis = line.direction("the axis");
  const double diameter = line.size("the diameter");
  const double height = line.size("the height");
  // The axis in the file points from the apex to the base.
  builder_.add_cone(cone_to_world(point, axis * -height, diameter / 2), 0, Ends::kCapped,
                    style(line));
}

void RtShapes::disc(RtLine& line) {
  const Vec3 centre = line.point("the centre");
  const Vec3 normal = line.direction("the normal");
  const double diameter = line.size("the diameter");
  builder_.add_disc(centre, normal, diameter / 2, style(line));
}

void RtShapes::polyhedron(RtLine& line) {
  constexpr int kMinCorners = 4;
  const int count =
      integer_field(line.take(), "the number of corners", kMinCorners, kMaxPolyhedronCorners);
  std::vector<Vec3> corners;
  for (int i = 1; i <= count; ++i) corners.push_back(line.point(fmt::format("corner {}", i)));
  builder_.add_convex_hull(corners, style(line));
}

void RtShapes::apply_conventions(const Settings& settings, int threads) {
  // In a right-handed scene, patterns would otherwise look mirrored from outside.
  for (Material& material : builder_.scene.materials) {
    if (settings.conventions.handedness == Handedness::kRight && material.extended.has_pattern())
      material.extended.uv_scale[0] *= -1;
  }
  // For each ConeOrigin, the point in the file lies this fraction of the way from base to top.
  constexpr std::array kConeFractions = {1.0, 0.5, 0.0};
  const Conventions& conventions = settings.conventions;
  const double cone_fraction = kConeFractions[static_cast<std::size_t>(conventions.cone_origin)];
  const double cylinder_fraction = conventions.cylinder_origin == CylinderOrigin::kCentre ? 0.5 : 0;
  std::vector<ShapeBlock>& blocks = builder_.scene.blocks;
  parallel_for(threads, blocks.size(), 2, [&](std::size_t i) {
    ShapeBlock& block = blocks[i];
    for (Cone& cone : block.list<Cone>().shapes)
      cone.to_world.origin = cone.to_world.origin - cone.to_world.z * cone_fraction;
    for (Cylinder& cylinder : block.list<Cylinder>().shapes) {
      cylinder.base = cylinder.base - cylinder.axis * cylinder_fraction;
      cylinder.ends = conventions.cylinder_caps == AutoToggle::kOn ? Ends::kCapped : Ends::kOpen;
    }
  });
}

}  // namespace mpitrace
