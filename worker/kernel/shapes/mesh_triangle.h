#pragma once

#include "common/scene/indexed_triangles.h"
#include "worker/kernel/shapes/polygon.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A triangle that shares its vertices, and interpolates their attributes. Field 1 is followed by
// one more like it for each further normal set. A flat triangle's normals are 0.
//
//   field  x, y, z                        w
//   -1     the three vertices' offsets    appearance's offset
//   0      unit normal                    plane's offset
//   1      the corners' PackedNormals     id
//
// A vertex has its field 1 only if its block has colours, texture coordinates or VertexExtras, and
// its field 2 only with the last.
//
//   0      position                       u, or NaN if it has none
//   1      colour                         v
//   2      second u, second v, alpha      PackedTangent
struct MeshTriangleShape : PolygonShape<3, true> {
  static constexpr int kFirstNormalsField = 1;

  static Triangle unpack(const Vec4f* table, const Vec4f* record) {
    const auto corner = [&](std::ptrdiff_t i) {
      return xyz_of(table[word_at(record + kTagField, 4 * i) >> kKindBits]);
    };
    return {{corner(0), corner(1), corner(2)}};
  }

  // Returns `lanes` without the hits on single-sided triangles that are seen from behind. A shadow
  // ray runs toward the light, and it is the light that must see the front.
  template <class Record>
  HWY_INLINE static Mask cull(const Record& record, const Rays& rays, Mask lanes, bool is_shadow) {
    const Float cosine = dot(record.field(0).xyz, rays.direction);
    const Mask behind = lanes & (is_shadow ? cosine < 0.0F : cosine > 0.0F);
    if (!any(behind)) return lanes;
    const Uint flag = as_bits(record.appearance().field(0).w) & kSingleSidedBit;
    return and_not(lanes, and_not(behind, equal(flag, 0U)));
  }

  // A point's barycentric coordinates, with their gradients.
  struct Weights {
    std::array<Float, 3> at;
    std::array<Float3, 3> gradients;

    HWY_INLINE Weights(const std::array<Float3, 3>& corners, const Float3& normal,
                       const Float3& point) {
      const auto& [a, b, c] = corners;
      const Float3 toward_b = cross(normal, a - c);
      const Float3 toward_c = cross(normal, b - a);
      // Rounding may have left the triangle no area.
      const Float inv_area = 1.0F / max(dot(toward_b, b - a), 1e-30F);
      gradients = {-(toward_b + toward_c) * inv_area, toward_b * inv_area, toward_c * inv_area};
      const Float of_b = min(max(dot(gradients[1], point - a), 0.0F), 1.0F);
      const Float of_c = min(max(dot(gradients[2], point - a), 0.0F), 1.0F - of_b);
      at = {1.0F - of_b - of_c, of_b, of_c};
    }

    // Equal values give exactly that value.
    template <class Value>
    HWY_INLINE Value mix(const Value& a, const Value& b, const Value& c) const {
      return a + (b - a) * at[1] + (c - a) * at[2];
    }

    HWY_INLINE Float3 gradient(Float a, Float b, Float c) const {
      return gradients[1] * (b - a) + gradients[2] * (c - a);
    }
  };

  // Returns the shading normal, and multiplies the appearance's colour by the vertices'. Unless it
  // is null, `bulge` gets how far the corners' tangent planes lie in front of the point, in x, and
  // behind it, in y. These bound the curved surface (Hanika, "Hacking the Shadow Terminator",
  // 2021).
  template <class Record>
  HWY_INLINE static Float3 interpolate(const Record& record, int normal_set, const Float3& point,
                                       const Float3& flat, Vec4fLanes& appearance, Float2* bulge) {
    const Float3 packed = record.field(kFirstNormalsField + normal_set).xyz;
    const Mask smooth = ~equal(as_bits(packed.x), 0U);
    const Mask coloured = ~(as_bits(appearance.w) < kVertexColoursBit);
    if (!any(smooth | coloured)) return flat;
    const auto [a, b, c] = record.vertices();
    const std::array corners = {a.field(0).xyz, b.field(0).xyz, c.field(0).xyz};
    const Weights weights(corners, flat, point);
    if (any(coloured)) {
      const Float3 colour = weights.mix(a.field(1).xyz, b.field(1).xyz, c.field(1).xyz);
      appearance.xyz = select(coloured, appearance.xyz * max(colour, all3(0.0F)), appearance.xyz);
    }
    const auto [first, first_length] = unpack_normal(as_bits(packed.x));
    const auto [second, second_length] = unpack_normal(as_bits(packed.y));
    const auto [third, third_length] = unpack_normal(as_bits(packed.z));
    // Multiplying by the other two lengths spares the divisions.
    const std::array terms = {first * (weights.at[0] * second_length * third_length),
                              second * (weights.at[1] * first_length * third_length),
                              third * (weights.at[2] * first_length * second_length)};
    if (bulge != nullptr) {
      const Float3 heights{dot(corners[0] - point, terms[0]), dot(corners[1] - point, terms[1]),
                           dot(corners[2] - point, terms[2])};
      const Float front = max(heights.x, 0.0F) + max(heights.y, 0.0F) + max(heights.z, 0.0F);
      const Float scale =
          select(smooth, 1.0F / (first_length * second_length * third_length), 0.0F);
      *bulge = {front * scale, (front - (heights.x + heights.y + heights.z)) * scale};
    }
    const Float3 sum = terms[0] + terms[1] + terms[2];
    // Opposed normals may cancel.
    return select(smooth & (dot(sum, sum) > 1e-8F), unit(sum), flat);
  }

  // Returns the map from a point to its u and v. `space` is the one that the record is in.
  HWY_INLINE static ObjectSpace uv_map(const LaneRecords& record, const Float3& point,
                                       const KernelSpace& space) {
    const Float3 normal = record.field(0).xyz;
    const auto [a, b, c] = record.vertices();
    const std::array corners = {a.field(0), b.field(0), c.field(0)};
    const Weights weights({corners[0].xyz, corners[1].xyz, corners[2].xyz}, normal, point);
    const Mask has_uv = equal(corners[0].w, corners[0].w);
    const auto row = [&](Float at_a, Float at_b, Float at_c,
                         const Float3& default_axis) MPITRACE_INLINE_LAMBDA {
      const Float3 gradient = weights.gradient(at_a, at_b, at_c);
      return Vec4fLanes{
          select(has_uv, gradient, default_axis * static_cast<float>(1 / space.scale)),
          select(has_uv, at_a - dot(gradient, corners[0].xyz),
                 dot(default_axis, splat(make_vec4f(space.origin))))};
    };
    // These are the axes of uv_mapping_of(Triangle).
    const Float3 level{-normal.z, 0.0F, normal.x};
    const Float3 u = select(dot(level, level) > 1e-30F, unit(level), {1.0F, 0.0F, 0.0F});
    return {row(corners[0].w, corners[1].w, corners[2].w, u),
            row(a.field(1).w, b.field(1).w, c.field(1).w, cross(u, normal)),
            {normal, 0.0F}};
  }

  // The VertexExtras at a point.
  struct Extras {
    // These have the second coordinates in w, and their gradients in xyz.
    Vec4fLanes u;
    Vec4fLanes v;
    Float alpha;
    // w is the bitangent's sign, or 0 for no tangent.
    Vec4fLanes tangent;
  };

  HWY_INLINE static Extras extras(const LaneRecords& record, const Float3& point) {
    const auto [a, b, c] = record.vertices();
    const Weights weights({a.field(0).xyz, b.field(0).xyz, c.field(0).xyz}, record.field(0).xyz,
                          point);
    const std::array at = {a.field(2), b.field(2), c.field(2)};
    const Float3 values = weights.mix(at[0].xyz, at[1].xyz, at[2].xyz);
    const auto tangent = [&](int corner) MPITRACE_INLINE_LAMBDA {
      const auto [along, length] = unpack_normal(as_bits(at[corner].w));
      return along * (1.0F / length);
    };
    const Uint packed = as_bits(at[0].w);
    const Float sign = select(equal(packed, 0U), 0.0F, select(equal(packed & 1U, 0U), 1.0F, -1.0F));
    return {{weights.gradient(at[0].xyz.x, at[1].xyz.x, at[2].xyz.x), values.x},
            {weights.gradient(at[0].xyz.y, at[1].xyz.y, at[2].xyz.y), values.y},
            values.z,
            {weights.mix(tangent(0), tangent(1), tangent(2)), sign}};
  }

 private:
  // Returns a vector along a PackedNormal, with its length in w.
  HWY_INLINE static Vec4fLanes unpack_normal(Uint packed) {
    const auto coordinate = [](Uint code, int scale) MPITRACE_INLINE_LAMBDA {
      return (to_float(code) - static_cast<float>(scale + 1)) * (1 / static_cast<float>(scale));
    };
    const Float x = coordinate(packed & 0xffffU, PackedNormal::kXScale);
    const Float y = coordinate(shift_right<16>(packed) & 0x7fffU, PackedNormal::kYScale);
    const Float square = x * x + y * y;
    return {{x + x, y + y, from_bits(as_bits(1.0F - square) ^ (packed & (1U << 31U)))},
            1.0F + square};
  }
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
