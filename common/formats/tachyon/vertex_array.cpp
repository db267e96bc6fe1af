#include "common/formats/tachyon/vertex_array.h"

#include "common/formats/tachyon/lists.h"

namespace mpitrace {
namespace {

constexpr std::size_t kArrayGrain = std::size_t{1} << 15U;

}  // namespace

VertexArray::VertexArray(TachyonWords& words, int threads) : words_(words), threads_(threads) {
  words.expect("Numverts");
  const int count = words.integer("Numverts", 0, kMaxListLength);
  words.expect("Coords");
  points_ = read_triples<Vec3>(words, count, threads, "a vertex's coordinate");
  words.expect("Normals");
  const auto normals = read_triples<Vec3>(words, count, threads, "a normal's coordinate",
                                          &TachyonWords::part_of_normal);
  normals_.resize(count);
  parallel_for(threads, count, kArrayGrain,
               [&](std::size_t i) { normals_[i] = PackedNormal::of(normals[i]); });
}

void VertexArray::read_colours() {
  colours_ = read_triples<Rgb, float>(words_, points_.size(), threads_, "a colour's value");
}

void VertexArray::read_triangles(bool is_strip) {
  const double last = static_cast<double>(points_.size()) - 1;
  const auto take = [last](Tokenizer& tokens) -> std::optional<std::uint32_t> {
    const SourceSpan before = tokens.here();
    double value = 0;
    if (!tokens.take_number(value, 0, last)) return std::nullopt;
    if (const auto index = static_cast<std::uint32_t>(value); index == value) return index;
    tokens.return_to(before);
    return std::nullopt;
  };
  const auto read = [&]() -> std::uint32_t {
    if (const std::optional<std::uint32_t> index = take(words_.current_piece())) return *index;
    const SourceSpan word = words_.next();
    const int index = integer_field(word, "a vertex's number", 0);
    if (index > last)
      throw SyntaxError(word,
                        fmt::format("the array has only {} vertices, from 0", points_.size()));
    return index;
  };
  is_strip_ = is_strip;
  const std::size_t count = words_.integer(is_strip ? "TriStrip" : "TriMesh", 0, kMaxListLength);
  indices_ = read_list<std::uint32_t>(words_, is_strip ? count : 3 * count, threads_, take, read);
}

std::size_t VertexArray::triangle_count() const {
  return is_strip_ ? std::max<std::size_t>(indices_.size(), 2) - 2 : indices_.size() / 3;
}

VertexArray::Corners VertexArray::corners_of(std::size_t triangle) const {
  const std::uint32_t* const at = &indices_[is_strip_ ? triangle : 3 * triangle];
  const bool is_flipped = is_strip_ && triangle % 2 == 1;
  return {at[is_flipped ? 1 : 0], at[is_flipped ? 0 : 1], at[2]};
}

Facet VertexArray::facet(std::size_t triangle) const {
  const Corners corners = corners_of(triangle);
  const auto pick = [&](const auto& value_of) {
    return Facet::Values{value_of(corners[0]), value_of(corners[1]), value_of(corners[2])};
  };
  Facet facet{pick([&](std::uint32_t i) { return points_[i]; }),
              pick([&](std::uint32_t i) { return normals_[i].direction(); })};
  if (has_colours()) {
    facet.colours = pick([&](std::uint32_t i) {
      return Vec3{colours_[i].r, colours_[i].g, colours_[i].b};
    });
  }
  return facet;
}

bool VertexArray::suits_block() const {
  constexpr std::size_t kFewestTriangles = 8192;
  // A negative colour means something else on a triangle of one colour than on others.
  const auto is_negative = [](Rgb colour) { return std::min({colour.r, colour.g, colour.b}) < 0; };
  return triangle_count() >= std::max(kFewestTriangles, points_.size() / 4) &&
         std::ranges::none_of(colours_, is_negative);
}

ShapeBlock VertexArray::take_block(Appearance appearance) {
  ShapeBlock block;
  IndexedTriangles& indexed = block.indexed;
  indexed.points = std::move(points_);
  if (std::ranges::adjacent_find(colours_, std::not_equal_to()) != colours_.end()) {
    indexed.colours = std::move(colours_);
  } else if (has_colours()) {
    appearance.colour = appearance.colour * colours_[0];
  }
  block.palette = {appearance};

  const std::size_t count = triangle_count();
  const auto for_each_in_run = [&](std::size_t run, const auto& visit) {
    for (std::size_t i = run * kArrayGrain; i < std::min(count, (run + 1) * kArrayGrain); ++i) {
      const IndexedTriangles::Face face{corners_of(i), 0, 0};
      if (indexed.triangle(face).area_vector() != Vec3{}) visit(face.vertices);
    }
  };
  const std::size_t runs = (count + kArrayGrain - 1) / kArrayGrain;
  std::vector<std::uint32_t> starts(runs + 1);
  parallel_for(threads_, runs, 1, [&](std::size_t run) {
    std::uint32_t faces = 0;
    for_each_in_run(run, [&](const Corners& /*corners*/) { ++faces; });
    starts[run + 1] = faces;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  block.ids = starts.back();
  indexed.faces.resize(block.ids);
  indexed.normal_sets[0].resize(block.ids);
  parallel_for(threads_, runs, 1, [&](std::size_t run) {
    std::uint32_t id = starts[run];
    for_each_in_run(run, [&](const Corners& at) {
      indexed.faces[id] = {at, id, 0};
      indexed.normal_sets[0][id++] = {normals_[at[0]], normals_[at[1]], normals_[at[2]]};
    });
  });
  return block;
}

}  // namespace mpitrace
