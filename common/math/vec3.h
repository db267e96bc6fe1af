#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mpitrace {

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Vec3&) const = default;
};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(Vec3 a, double s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr Vec3 operator/(Vec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

constexpr Vec3 min(Vec3 a, Vec3 b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

constexpr Vec3 max(Vec3 a, Vec3 b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline double max_abs(Vec3 a) { return std::max({std::abs(a.x), std::abs(a.y), std::abs(a.z)}); }

// Normalises any non-zero vector, even one whose squared length would overflow or underflow.
inline Vec3 unit(Vec3 a) {
  const Vec3 scaled = a / max_abs(a);
  return scaled / length(scaled);
}

// Two unit vectors perpendicular to a unit direction d: u is horizontal (u.y = 0), and u x v = d.
struct TangentFrame {
  Vec3 u;
  Vec3 v;
};

inline TangentFrame tangent_frame(Vec3 d) {
  const Vec3 u = d.x == 0 && d.z == 0 ? Vec3{1, 0, 0} : unit(cross({0, 1, 0}, d));
  return {u, cross(d, u)};
}

constexpr double radians(double degrees) { return degrees * (std::numbers::pi / 180); }

}  // namespace mpitrace
