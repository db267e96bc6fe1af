#pragma once

#include "common/math/rgb.h"
#include "worker/kernel/lanes.h"
#include "worker/kernel/vec4f.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct Float2 {
  Float x, y;
};

// A point, a direction or a colour in each lane.
struct Float3 {
  Float x, y, z;
};

HWY_INLINE Float3 splat(const Vec4f& field) { return {field.x, field.y, field.z}; }
HWY_INLINE Float3 splat(Rgb colour) { return {colour.r, colour.g, colour.b}; }
HWY_INLINE Float3 splat(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }
HWY_INLINE Float3 all3(Float value) { return {value, value, value}; }

HWY_INLINE Float3 operator+(const Float3& a, const Float3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

HWY_INLINE Float3 operator-(const Float3& a, const Float3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

HWY_INLINE Float3 operator*(const Float3& a, const Float3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

HWY_INLINE Float3 operator*(const Float3& a, Float s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE Float3 operator-(const Float3& a) { return {-a.x, -a.y, -a.z}; }
HWY_INLINE Float dot(const Float3& a, const Float3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Float3 cross(const Float3& a, const Float3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Float3 unit(const Float3& a) { return a * (1.0F / sqrt(dot(a, a))); }
HWY_INLINE Float max_abs(const Float3& a) { return max(max(abs(a.x), abs(a.y)), abs(a.z)); }

HWY_INLINE Float3 mix(const Float3& from, const Float3& to, Float t) {
  return from + (to - from) * t;
}

// Normalizes, by one Newton step, a vector that only rounding has moved from unit length.
HWY_INLINE Float3 renormalized(const Float3& a) { return a * (1.5F - 0.5F * dot(a, a)); }

HWY_INLINE Float3 select(Mask mask, const Float3& yes, const Float3& no) {
  return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
}

HWY_INLINE Float3 min(const Float3& a, const Float3& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

HWY_INLINE Float3 max(const Float3& a, const Float3& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

// Returns a unit vector that is perpendicular to both, even if they are parallel. `normal` must
// have unit length.
HWY_INLINE Float3 perpendicular_to_both(const Float3& direction, const Float3& normal) {
  const Float3 across = cross(direction, normal);
  const Float3 any_tangent = select(abs(normal.x) > 0.5F, Float3{-normal.z, 0.0F, normal.x},
                                    Float3{0.0F, normal.z, -normal.y});
  return unit(select(dot(across, across) > dot(direction, direction) * 1e-6F, across, any_tangent));
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
