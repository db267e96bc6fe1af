#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "common/math/box.h"
#include "common/scene/particles/style.h"
#include "worker/kernel/geometry.h"

namespace mpitrace {

// A SIMD vector of x, y, z and a spare element.
using BoxCorner = float __attribute__((vector_size(16)));
using CornerBits = std::int32_t __attribute__((vector_size(16)));

struct FloatBox {
  static constexpr float kHuge = std::numeric_limits<float>::max();
  BoxCorner low = {kHuge, kHuge, kHuge, kHuge};
  BoxCorner high = -low;

  void add(const FloatBox& other) {
    low = low < other.low ? low : other.low;
    high = high > other.high ? high : other.high;
  }

  float half_area() const {
    const BoxCorner size = high - low;
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
  }

  FloatBox padded() const {
    const BoxCorner far = high > -low ? high : -low;
    const float padding = kBoxPadding * std::max({far[0], far[1], far[2]});
    return {low - padding, high + padding};
  }

  Box in_doubles() const { return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}}; }
};

// A primitive reference: a box without padding, and the Ref of the shape or instance in it. A
// sphere gets its record only when the BVH is written, so until then this is all there is of it.
class PrimRef {
 public:
  PrimRef() = default;

  PrimRef(const Box& box, Ref ref) {
    const Box within{clamped(box.low), clamped(box.high)};
    set(within.centre(), within.size() * 0.5, ref, 0);
  }

  // A radius of 0 could not be negated to end a leaf.
  PrimRef(Vec3 centre, double radius, SphereTag tag) {
    set(clamped(centre), Vec3{1, 1, 1} * std::clamp(radius, 1e-30, kEdge),
        tag.appearance | kSphereKind, tag.id);
  }

  // A particle's appearance is the field at `appearance`, and its colour takes the place of an id.
  PrimRef(const Particle& particle, float scale, std::uint32_t appearance) {
    BoxCorner sphere;
    std::memcpy(&sphere, &particle, sizeof sphere);
    sphere *= scale;
    const float radius = std::max(sphere[3], 1e-30F);
    const auto with_spare = [](BoxCorner values, std::uint32_t spare) {
      return std::bit_cast<CornerBits>(without_spare(std::bit_cast<CornerBits>(values))) |
             CornerBits{0, 0, 0, static_cast<std::int32_t>(spare)};
    };
    centre_ = with_spare(sphere, appearance | kSphereKind);
    half_size_ = with_spare(BoxCorner{radius, radius, radius, radius}, particle.colour);
  }

  // The spare elements are cleared, since they could be denormals, which slow arithmetic.
  BoxCorner centre() const { return without_spare(centre_); }
  float centre(int axis) const { return std::bit_cast<float>(centre_[axis]); }
  FloatBox box() const {
    return {centre() - without_spare(half_size_), centre() + without_spare(half_size_)};
  }

  float half_area() const { return 4 * FloatBox{{}, without_spare(half_size_)}.half_area(); }

  bool is_sphere() const { return (ref() & kKindMask) == kSphereKind; }
  // Of a sphere's Ref, only the kind is valid.
  Ref ref() const { return centre_[3]; }
  Vec4f sphere() const {
    return std::bit_cast<Vec4f>(CornerBits{centre_[0], centre_[1], centre_[2], half_size_[0]});
  }
  SphereTag sphere_tag() const {
    return {ref() & ~kKindMask, static_cast<std::uint32_t>(half_size_[3])};
  }

 private:
  // Coordinates are clamped to this, beyond which areas overflow. No ray is meaningful so far out.
  static constexpr double kEdge = 1e17;

  static Vec3 clamped(Vec3 point) {
    return min({kEdge, kEdge, kEdge}, max({-kEdge, -kEdge, -kEdge}, point));
  }

  static BoxCorner without_spare(CornerBits bits) {
    return std::bit_cast<BoxCorner>(bits & CornerBits{-1, -1, -1, 0});
  }

  void set(Vec3 centre, Vec3 half_size, Ref ref, std::uint32_t id) {
    const auto corner = [](Vec3 v, std::uint32_t spare) {
      const BoxCorner values{static_cast<float>(v.x), static_cast<float>(v.y),
                             static_cast<float>(v.z), 0};
      return std::bit_cast<CornerBits>(values) |
             CornerBits{0, 0, 0, static_cast<std::int32_t>(spare)};
    };
    centre_ = corner(centre, ref);
    half_size_ = corner(half_size, id);
  }

  CornerBits centre_;
  CornerBits half_size_;
};

}  // namespace mpitrace
