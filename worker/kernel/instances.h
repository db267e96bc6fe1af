#pragma once

#include <vector>

#include "worker/kernel/geometry.h"

namespace mpitrace {

// An instance places a part of a brick in the scene: a mesh's, or one of the scene's own bricks.
// Its record is below. The numbers and the id are integers, bit-cast to floats.
//
//   field  x                   y            z              w
//   0..2   row i of the linear map to the brick's space    coordinate i of the position, rounded
//   3      red                 green        blue           first material's number
//   4      geometry's number   object's id  Surface::size  normal set's number
//   5      what the position's rounding has left over      1 if it is transparent, or 0
//
// The position is that of the brick's origin in the scene's main space. The colour multiplies those
// of the brick's shapes, and the first material's number is added to their materials' numbers. One
// of the scene's own bricks has the identity for its map, and 0 for its id and size. In place of a
// size, particles have the map's inverse scale, negated.
inline constexpr int kInstanceAppearanceField = 3;
inline constexpr int kInstanceInfoField = 4;
inline constexpr int kInstanceRemainderField = 5;
inline constexpr int kInstanceFields = 6;
// This stands for the instance of a shape that is not instanced. No instance's Ref equals it,
// because those have a kind.
inline constexpr Ref kNoInstance = 0;
inline constexpr std::uint32_t kNoBrick = ~0U;

// This takes kBoxPadding's place in a BVH of instances, since the transform rounds the rays again.
inline constexpr float kInstancePadding = 4 * kBoxPadding;

// A point as the sum of two floats, so that the difference of two nearby points is accurate.
struct SplitPoint {
  Vec4f rounded{};
  Vec4f remainder{};

  static SplitPoint of(Vec3 point) {
    // The digits that a float lacks are masked off. GCC 12's vectorizer would drop a conversion to
    // float and back.
    const auto shortened = [](double value) {
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> 29U << 29U);
    };
    const Vec3 rounded{shortened(point.x), shortened(point.y), shortened(point.z)};
    return {make_vec4f(rounded), make_vec4f(point - rounded)};
  }
};

// The instances, as one view's rays meet them.
struct Instances {
  const Vec4f* records = nullptr;
  // Geometry number 2 * i + opacity is that part of brick i.
  std::vector<Geometry> geometries;
  // This is the origin of the rays' space, in the main space.
  SplitPoint origin;
  // The rays are traced in this brick directly, so its instances are passed over.
  std::uint32_t direct_brick = kNoBrick;
  // If this is set, the instances in any one top-level BVH have the same geometry.
  bool has_one_geometry = false;
};

}  // namespace mpitrace
