#include "common/formats/tachyon/shapes.h"

#include <algorithm>
#include <limits>

#include "common/formats/limits.h"
#include "common/formats/tachyon/lists.h"

namespace mpitrace {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

[[gnu::always_inline]] inline double radius_after(TachyonWords& words, std::string_view keyword) {
  return std::abs(words.number_after(keyword));
}

Facet::Values three_corners(TachyonWords& words) {
  return {words.vector_after("V0"), words.vector_after("V1"), words.vector_after("V2")};
}

Facet::Values three_normals(TachyonWords& words) {
  return {words.normal_after("N0"), words.normal_after("N1"), words.normal_after("N2")};
}

}  // namespace

void TachyonShapes::start_clip_group(TachyonWords& words, SourceSpan place) {
  clips_.clear();
  first_clip_ = builder_.scene.clips.size();
  words.expect("NumPlanes");
  for (int left = words.integer("NumPlanes", 0, kMaxClipPlanes); left > 0; --left) {
    const Vec3 normal = words.vector("a clipping plane's term");
    const double offset = words.number("a clipping plane's term");
    if (normal == Vec3{}) throw SyntaxError(place, "a clipping plane's normal must not be 0 0 0");
    builder_.scene.clips.push_back(
        {unit(normal) * (offset / dot(normal, unit(normal))), unit(normal)});
    clips_.push_back(builder_.scene.clips.back());
  }
}

void TachyonShapes::end_clip_group(TachyonWords& /*words*/, SourceSpan /*place*/) {
  clips_.clear();
}

std::optional<ShapeStyle> TachyonShapes::clipped(ShapeStyle style, std::span<const Vec3> points,
                                                 double radius) {
  bool is_cut = false;
  for (const Plane& plane : clips_) {
    const auto height = [&](Vec3 point) { return dot(point - plane.point, plane.normal); };
    if (std::ranges::all_of(points, [&](Vec3 point) { return height(point) > radius; }))
      return std::nullopt;
    is_cut |= std::ranges::any_of(points, [&](Vec3 point) { return height(point) > -radius; });
  }
  if (is_cut) style.appearance = textures_.clipped(style.appearance, first_clip_, clips_.size());
  return style;
}

void TachyonShapes::add_sphere(Vec3 centre, double radius, const ShapeStyle& style) {
  if (clips_.empty()) return builder_.add_sphere(centre, radius, style);
  if (const auto visible = clipped(style, {&centre, 1}, radius))
    builder_.add_sphere(centre, radius, *visible);
}

void TachyonShapes::add_cylinder(Vec3 base, Vec3 axis, double radius, const ShapeStyle& style) {
  if (const auto visible = clipped(style, std::array{base, base + axis}, radius)) {
    builder_.add_cylinder({base, axis, radius, Ends::kOpen}, *visible);
  }
}

// Exported files are full of triangles without area, which are not worth a warning.
void TachyonShapes::add_facet(const Facet& facet, ShapeStyle style) {
  if (facet.colours) style.appearance = textures_.under_vertex_colours(style.appearance);
  if (const auto visible = clipped(style, facet.corners, 0)) builder_.add_facet(facet, *visible);
}

void TachyonShapes::sphere(TachyonWords& words, SourceSpan place) {
  const Vec3 centre = words.vector_after("Center");
  const double radius = radius_after(words, "Rad");
  add_sphere(centre, radius, {textures_.read(words), place});
}

void TachyonShapes::finite_cylinder(TachyonWords& words, SourceSpan place) {
  const Vec3 base = words.accept("Center") ? words.vector("Center") : words.vector_after("Base");
  const Vec3 axis = words.accept("Axis") ? words.vector("Axis") : words.vector_after("Apex") - base;
  const double radius = radius_after(words, "Rad");
  add_cylinder(base, axis, radius, {textures_.read(words), place});
}

void TachyonShapes::infinite_cylinder(TachyonWords& words, SourceSpan place) {
  const Vec3 point = words.vector_after("Center");
  const Vec3 axis = words.direction_after("Axis");
  const double radius = radius_after(words, "Rad");
  if (const auto visible = clipped({textures_.read(words), place}, {&point, 1}, kUnbounded))
    builder_.add_infinite_cylinder(point, axis, radius, *visible);
}

void TachyonShapes::cylinder_chain(TachyonWords& words, SourceSpan place) {
  words.expect("Points");
  const auto points = read_triples<Vec3>(words, words.integer("Points", 1, kMaxListLength),
                                         threads(), "a point's coordinate");
  const double radius = radius_after(words, "Rad");
  const ShapeStyle style{textures_.read(words), place};
  const ShapeId first = builder_.scene.count();
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i > 0 && points[i] != points[i - 1])
      add_cylinder(points[i - 1], points[i] - points[i - 1], radius, style);
    add_sphere(points[i], radius, style);
  }
  builder_.make_object_from(first);
}

void TachyonShapes::ring(TachyonWords& words, SourceSpan place) {
  const Vec3 centre = words.vector_after("Center");
  const Vec3 normal = words.normal_after("Normal");
  const double inner = std::max(words.number_after("Inner"), 0.0);
  const double outer = words.number_after("Outer");
  const ShapeStyle style{textures_.read(words), place};
  // A ring without a normal is the cap of a zero-length bond in a molecule.
  if (normal == Vec3{}) return builder_.skip_empty(style);
  if (const auto visible = clipped(style, {&centre, 1}, outer))
    builder_.add_disc(centre, unit(normal), outer, *visible, inner);
}

void TachyonShapes::plane(TachyonWords& words, SourceSpan place) {
  const Vec3 point = words.vector_after("Center");
  const Vec3 normal = words.direction_after("Normal");
  if (const auto visible = clipped({textures_.read(words), place}, {&point, 1}, kUnbounded))
    builder_.add_plane(point, normal, *visible);
}

void TachyonShapes::box(TachyonWords& words, SourceSpan place) {
  const std::array ends = {words.vector_after("Min"), words.vector_after("Max")};
  std::array<Vec3, 8> corners;
  for (unsigned i = 0; i < corners.size(); ++i)
    corners[i] = {ends[i % 2].x, ends[i / 2 % 2].y, ends[i / 4].z};
  const auto visible = clipped({textures_.read(words), place}, corners, 0);
  if (!visible) return;
  // A flat box becomes a rectangle.
  if (ends[0].x == ends[1].x)
    return builder_.add_polygon(std::array{corners[0], corners[2], corners[6], corners[4]}, {},
                                *visible);
  if (ends[0].y == ends[1].y)
    return builder_.add_polygon(std::array{corners[0], corners[1], corners[5], corners[4]}, {},
                                *visible);
  if (ends[0].z == ends[1].z)
    return builder_.add_polygon(std::array{corners[0], corners[1], corners[3], corners[2]}, {},
                                *visible);
  const Vec3 half = (ends[1] - ends[0]) / 2;
  builder_.add_cuboid({{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}, ends[0] + half}, *visible);
}

void TachyonShapes::triangle(TachyonWords& words, SourceSpan place) {
  const Facet facet{three_corners(words)};
  add_facet(facet, {textures_.read(words), place});
}

void TachyonShapes::smooth_triangle(TachyonWords& words, SourceSpan place) {
  const Facet facet{three_corners(words), three_normals(words)};
  add_facet(facet, {textures_.read(words), place});
}

void TachyonShapes::coloured_triangle(TachyonWords& words, SourceSpan place) {
  const Facet facet{
      three_corners(words), three_normals(words),
      Facet::Values{words.vector_after("C0"), words.vector_after("C1"), words.vector_after("C2")}};
  add_facet(facet, {textures_.read(words), place});
}

void TachyonShapes::triangle_file(TachyonWords& words, SourceSpan place, FileStack& files) {
  const Vec3 scale = words.vector_after("Scale");
  const Vec3 degrees = words.vector_after("Rot");
  Affine turn = rotation({0, 0, 1}, radians(degrees.z)) * rotation({0, 1, 0}, radians(degrees.y)) *
                rotation({1, 0, 0}, radians(degrees.x));
  // Tachyon's matrix differs from a true rotation in this term's sign.
  turn.x.z = -turn.x.z;
  turn.origin = words.vector_after("Center");
  const Affine map = turn * Affine{{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}, {}};
  words.expect("File");
  const SourceSpan name = words.next();
  const ShapeStyle style{textures_.read(words), place};

  const auto read_triangles = [&](TachyonWords& triangles) {
    do {
      triangles.integer("a TPolyFile's count of corners", 3, 3);
      triangles.start_statement();
      const auto corner = [&] { return map.point(triangles.vector("a corner's coordinate")); };
      const std::array corners = {corner(), corner(), corner()};
      add_facet({{corners[1], corners[0], corners[2]}}, style);
    } while (!triangles.peek().empty());
  };
  const ShapeId first = builder_.scene.count();
  files.include(name, [&](TextStream& stream) {
    TachyonWords triangles(stream);
    try {
      read_triangles(triangles);
    } catch (SyntaxError& error) {
      error.place = context_.sources.places.keep(error.place);
      throw;
    }
  });
  builder_.make_object_from(first);
}

void TachyonShapes::vertex_array(TachyonWords& words, SourceSpan place) {
  VertexArray array(words, threads());
  const ShapeId first = builder_.scene.count();
  std::optional<Appearance> appearance;
  while (!words.accept("End_VertexArray")) {
    const SourceSpan next = words.peek();
    if (words.accept("Colors")) {
      array.read_colours();
    } else if (const bool is_strip = words.accept("TriStrip");
               is_strip || words.accept("TriMesh")) {
      if (!appearance)
        appearance = textures_.fallback(next, "no Texture comes before these triangles");
      array.read_triangles(is_strip);
      add_triangles(array, equal_ignoring_case(words.peek(), "End_VertexArray"),
                    {*appearance, place});
    } else if (next.empty() || looks_numeric(next)) {
      throw_expected(next, "the next word",
                     "Colors, Texture, TriStrip, TriMesh or End_VertexArray");
    } else {
      appearance = textures_.read(words);
    }
  }
  builder_.make_object_from(first);
}

void TachyonShapes::add_triangles(VertexArray& array, bool is_last, ShapeStyle style) {
  if (is_last && clips_.empty() && array.suits_block()) {
    if (array.has_colours()) style.appearance = textures_.under_vertex_colours(style.appearance);
    return builder_.add_block(array.take_block(style.appearance), style.place);
  }
  for (std::size_t i = 0; i < array.triangle_count(); ++i) add_facet(array.facet(i), style);
}

}  // namespace mpitrace
