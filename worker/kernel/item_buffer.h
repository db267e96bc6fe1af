#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "common/base/shared_span.h"
#include "common/scene/scene.h"
#include "worker/kernel/hull.h"
#include "worker/kernel/kernel_space.h"

namespace mpitrace {

// The scene as the eye or a light sees it, in cells that each list their shapes from the front:
// Haines and Greenberg's light buffer. A ray that starts or ends there need test only the first
// few of one list. It is a short cut, and finds what the BVH would.
struct ItemBuffer {
  enum class Kind : std::uint8_t {
    // Rays must use the BVH.
    kNone,
    // For rays from the eye: one face.
    kAhead,
    // For rays toward a point: six faces, along +x, -x, +y, -y, +z and -z from it.
    kAllAround,
    // For rays toward a direction: one face.
    kParallel,
  };

  // Rays that start farther from the kernel's origin have too much rounding error for the grid.
  static constexpr float kReach = 16;
  // In place of a shape: the rest of the list is too long, and the ray must use the BVH.
  static constexpr Ref kCrowded = kNoRef - 1;
  // The depth of what follows a list's last shape.
  static constexpr float kEnd = std::numeric_limits<float>::infinity();

  // A shape, and the least depth in this cell of the one after it.
  struct Link {
    Ref shape = kNoRef;
    float next_depth = kEnd;
  };

  struct alignas(Vec4f) Cell {
    float depth = kEnd;
    Link first;
    // Indexes `links`.
    std::uint32_t rest = 0;
  };

  // Column = u * scale + u_bias, and likewise the row. The outermost cells take all beyond them.
  struct alignas(Vec4f) Face {
    float scale, u_bias, v_bias, first_cell;
    float last_column, last_row, columns, unused;
  };

  Kind kind = Kind::kNone;
  // With all around: the point. Otherwise: the directions of u, v and depth.
  std::array<Vec4f, 3> axes{};
  // At which eye rays start.
  float start_depth = 0;
  std::array<Face, 6> faces{};
  SharedSpan<Cell> cells;
  SharedSpan<Link> links;
};

// These make about `cells` cells, or a grid of kind kNone where one would not serve.
ItemBuffer build_item_buffer(std::span<const ShapeHull> shapes, const KernelSpace& space,
                             const Camera& camera, Resolution size, double cells);
ItemBuffer build_light_buffer(std::span<const ShapeHull> shapes, const KernelSpace& space,
                              const Light& light, double cells);

}  // namespace mpitrace
