#include "common/formats/tachyon/shapes.h"

#include <algorithm>
#include <limits>

#include "common/formats/limits.h"

namespace mpitrace {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

double radius_after(TachyonWords& words, std::string_view keyword) {
  return std::abs(words.number_after(keyword));
}

Facet::Values three_after(TachyonWords& words, const std::array<std::string_view, 3>& keywords) {
  return {words.vector_after(keywords[0]), words.vector_after(keywords[1]),
          words.vector_after(keywords[2])};
}

Facet::Values three_normals(TachyonWords& words) {
  return {words.normal_after("N0"), words.normal_after("N1"), words.normal_after("N2")};
}

// The result is not reserved in advance, since the count in the file may be wrong.
std::vector<Vec3> read_vectors(
    TachyonWords& words, int count, std::string_view what,
    Vec3 (TachyonWords::*read)(std::string_view) = &TachyonWords::vector) {
  std::vector<Vec3> vectors;
  while (std::ssize(vectors) < count) vectors.push_back((words.*read)(what));
  return vectors;
}

}  // namespace

void TachyonShapes::start_clip_group(TachyonWords& words, SourceSpan place) {
  clip_count_ = 0;
  words.expect("NumPlanes");
  for (int left = words.integer("NumPlanes", 0, kMaxClipPlanes); left > 0; --left) {
    const Vec3 normal = words.vector("a clipping plane's term");
    const double offset = words.number("a clipping plane's term");
    if (normal == Vec3{}) throw SyntaxError(place, "a clipping plane's normal must not be 0 0 0");
    builder_.scene.clips.push_back(
        {unit(normal) * (offset / dot(normal, unit(normal))), unit(normal)});
    ++clip_count_;
  }
}

void TachyonShapes::end_clip_group(TachyonWords& /*words*/, SourceSpan /*place*/) {
  clip_count_ = 0;
}

std::optional<ShapeStyle> TachyonShapes::clipped(ShapeStyle style, std::span<const Vec3> points,
                                                 double radius) {
  const std::span<const Plane> all = builder_.scene.clips;
  bool is_cut = false;
  for (const Plane& plane : all.last(clip_count_)) {
    const auto height = [&](Vec3 point) { return dot(point - plane.point, plane.normal); };
    if (std::ranges::all_of(points, [&](Vec3 point) { return height(point) > radius; }))
      return std::nullopt;
    is_cut |= std::ranges::any_of(points, [&](Vec3 point) { return height(point) > -radius; });
  }
  if (is_cut)
    style.appearance = textures_.clipped(style.appearance, all.size() - clip_count_, clip_count_);
  return style;
}

void TachyonShapes::add_sphere(Vec3 centre, double radius, const ShapeStyle& style) {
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
  const std::vector<Vec3> points =
      read_vectors(words, words.integer("Points", 1, kMaxListLength), "a point's coordinate");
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
  const Facet facet{three_after(words, {"V0", "V1", "V2"})};
  add_facet(facet, {textures_.read(words), place});
}

void TachyonShapes::smooth_triangle(TachyonWords& words, SourceSpan place) {
  const Facet facet{three_after(words, {"V0", "V1", "V2"}), three_normals(words)};
  add_facet(facet, {textures_.read(words), place});
}

void TachyonShapes::coloured_triangle(TachyonWords& words, SourceSpan place) {
  const Facet facet{three_after(words, {"V0", "V1", "V2"}), three_normals(words),
                    three_after(words, {"C0", "C1", "C2"})};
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
  const SourceSpan name = words.tokens().next();
  const ShapeStyle style{textures_.read(words), place};

  files.include(name);
  TachyonWords triangles(files.top().text);
  files.leave();
  const ShapeId first = builder_.scene.count();
  do {
    triangles.integer("a TPolyFile's count of corners", 3, 3);
    const auto corner = [&] { return map.point(triangles.vector("a corner's coordinate")); };
    const std::array corners = {corner(), corner(), corner()};
    add_facet({{corners[1], corners[0], corners[2]}}, style);
  } while (!triangles.tokens().peek().empty());
  builder_.make_object_from(first);
}

void TachyonShapes::vertex_array(TachyonWords& words, SourceSpan place) {
  words.expect("Numverts");
  const int count = words.integer("Numverts", 0, kMaxListLength);
  Vertices vertices;
  words.expect("Coords");
  vertices.points = read_vectors(words, count, "a vertex's coordinate");
  words.expect("Normals");
  vertices.normals = read_vectors(words, count, "a normal's coordinate", &TachyonWords::normal);

  const ShapeId first = builder_.scene.count();
  std::optional<Appearance> appearance;
  while (!words.accept("End_VertexArray")) {
    const SourceSpan next = words.tokens().peek();
    if (words.accept("Colors")) {
      vertices.colours = read_vectors(words, count, "a colour's value");
    } else if (const bool is_strip = words.accept("TriStrip");
               is_strip || words.accept("TriMesh")) {
      if (!appearance)
        appearance = textures_.fallback(next, "no Texture comes before these triangles");
      read_facets(words, vertices, is_strip, {*appearance, place});
    } else if (next.empty() || looks_numeric(next)) {
      throw_expected(next, "the next word",
                     "Colors, Texture, TriStrip, TriMesh or End_VertexArray");
    } else {
      appearance = textures_.read(words);
    }
  }
  builder_.make_object_from(first);
}

void TachyonShapes::read_facets(TachyonWords& words, const Vertices& vertices, bool is_strip,
                                const ShapeStyle& style) {
  const auto index = [&] {
    const SourceSpan word = words.tokens().next();
    const auto number = static_cast<std::size_t>(integer_field(word, "a vertex's number", 0));
    if (number >= vertices.points.size())
      throw SyntaxError(
          word, fmt::format("the array has only {} vertices, from 0", vertices.points.size()));
    return number;
  };
  const auto add = [&](std::size_t a, std::size_t b, std::size_t c) {
    const auto pick = [&](const std::vector<Vec3>& values) {
      return Facet::Values{values[a], values[b], values[c]};
    };
    Facet facet{pick(vertices.points), pick(vertices.normals)};
    if (!vertices.colours.empty()) facet.colours = pick(vertices.colours);
    add_facet(facet, style);
  };
  const int count = words.integer(is_strip ? "TriStrip" : "TriMesh", 0, kMaxListLength);
  std::array<std::size_t, 3> last{};
  for (int i = 0; i < count; ++i) {
    last = is_strip ? std::array{last[1], last[2], index()} : std::array{index(), index(), index()};
    const bool is_flipped = is_strip && i % 2 == 1;
    if (!is_strip || i >= 2) add(last[is_flipped ? 1 : 0], last[is_flipped ? 0 : 1], last[2]);
  }
}

}  // namespace mpitrace
