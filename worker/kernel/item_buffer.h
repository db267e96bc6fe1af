#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "common/base/shared_span.h"
#include "common/scene/scene.h"
#include "worker/kernel/hull.h"
#include "worker/kernel/view_space.h"

namespace mpitrace {

// A grid over the scene as the eye or a light sees it, in which each cell lists its shapes front to
// back. This is Haines and Greenberg's light buffer, which also serves as an item buffer for the
// eye. A ray that starts at that eye or ends at that light need test only the first few shapes of
// one list, and finds the same hit as it would in the BVH.
//
// A cell holds its list's first link, and the other links are consecutive. A depth is a lower bound
// for one shape within the cell. It is stored a step ahead of that shape, so that a ray can stop
// without reading the next link. A list of the shapes A, B and C is:
//
//           depth     first.shape  first.next_depth  rest
//         +---------+------------+-----------------+------+
//   Cell  | A depth |     A      |     B depth     |  i   |
//         +---------+------------+-----------------+------+
//
//                     shape        next_depth
//                   +------------+-----------------+
//   links[i]        |     B      |     C depth     |
//   links[i + 1]    |     C      |      kEnd       |
//                   +------------+-----------------+
//
// An empty cell's depth is kEnd.
struct ItemBuffer {
  enum class Kind : std::uint8_t {
    // Rays must use the BVH.
    kNone,
    // Rays from the eye use one face.
    kPerspective,
    // Rays toward a point light use six faces, along +x, -x, +y, -y, +z and -z from the light.
    kCubeMap,
    // Rays toward a directional light use one face.
    kParallel,
  };

  // This stands for the last shape of a list that was cut short. A ray that reaches it must use the
  // BVH.
  static constexpr Ref kOverflow = kNoRef - 1;
  // This is the next_depth of a list's last link.
  static constexpr float kEnd = std::numeric_limits<float>::infinity();

  struct Link {
    Ref shape = kNoRef;
    float next_depth = kEnd;
  };

  struct alignas(Vec4f) Cell {
    float depth = kEnd;
    Link first;
    std::uint32_t rest = 0;
  };

  // One grid of cells, stored row by row from `first_cell`. Column = u * scale + u_bias, and
  // likewise the row from v. The outermost cells also cover everything beyond them.
  struct alignas(Vec4f) Face {
    float scale, u_bias, v_bias, first_cell;
    float last_column, last_row, columns, unused;
  };

  Kind kind = Kind::kNone;
  // For kCubeMap, axes[0] is the light's position. Otherwise these are the directions of u, v and
  // depth.
  std::array<Vec4f, 3> axes{};
  // A ray whose origin has a larger coordinate has too much rounding error to use the buffer.
  float max_origin = 0;
  // Eye rays start at this depth.
  float start_depth = 0;
  std::array<Face, 6> faces{};
  SharedSpan<Cell> cells;
  SharedSpan<Link> links;
};

// Both functions make about `cells` cells, or return a buffer of kind kNone if the camera or light
// cannot use one. A light buffer serves the surfaces that are not very far from `eye`.
ItemBuffer build_item_buffer(std::span<const ShapeHull> shapes, const ViewSpace& view_space,
                             const Camera& camera, Resolution size, double cells);
ItemBuffer build_light_buffer(std::span<const ShapeHull> shapes, const KernelSpace& space,
                              const Light& light, Vec3 eye, double cells);

}  // namespace mpitrace
