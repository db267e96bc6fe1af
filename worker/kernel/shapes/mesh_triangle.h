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
// A vertex has its field 1 only if its block has colours or texture coordinates.
//
//   0      position                       u, or NaN if it has none
//   1      colour                         v
struct MeshTriangleShape : PolygonShape<3, true> {
  static constexpr int kFirstNormalsField = 1;

  static Triangle unpack(const Vec4f* table, const Vec4f* record) {
    const auto corner = [&](std::ptrdiff_t i) {
      return xyz_of(table[word_at(record + kTagField, 4 * i) >> kKindBits]);
    };
    return {{corner(0), corner(1), corner(2)}};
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
  };

  // Returns the shading normal, and multiplies the appearance's colour by the vertices'.
  template <class Record>
  HWY_INLINE static Float3 interpolate(const Record& record, int normal_set, const Float3& point,
                                       const Float3& flat, Vec4fLanes& appearance) {
    const Float3 packed = record.field(kFirstNormalsField + normal_set).xyz;
    const Mask smooth = ~equal(as_bits(packed.x), 0U);
    const Mask coloured = ~(as_bits(appearance.w) < kVertexColoursBit);
    if (!any(smooth | coloured)) return flat;
    const auto [a, b, c] = record.vertices();
    const Weights weights({a.field(0).xyz, b.field(0).xyz, c.field(0).xyz}, flat, point);
    if (any(coloured)) {
      const Float3 colour = weights.mix(a.field(1).xyz, b.field(1).xyz, c.field(1).xyz);
      appearance.xyz = select(coloured, appearance.xyz * max(colour, all3(0.0F)), appearance.xyz);
    }
    const auto [first, first_length] = unpack_normal(as_bits(packed.x));
    const auto [second, second_length] = unpack_normal(as_bits(packed.y));
    const auto [third, third_length] = unpack_normal(as_bits(packed.z));
    // Multiplying by the other two lengths spares the divisions.
    const Float3 sum = first * (weights.at[0] * second_length * third_length) +
                       second * (weights.at[1] * first_length * third_length) +
                       third * (weights.at[2] * first_length * second_length);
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
      const Float3 gradient =
          weights.gradients[1] * (at_b - at_a) + weights.gradients[2] * (at_c - at_a);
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
