#pragma once

#include <bit>

#include "common/base/shared_span.h"
#include "worker/kernel/bvh.h"
#include "worker/kernel/vec4f.h"

namespace mpitrace {

// The record table holds the shapes in file order. A Ref points at field 0 of a shape's record, and
// up to seven more fields precede that:
//
//          +-------------------+
//          | UV map            |  3 fields, only if the shape's material has a pattern
//          +-------------------+
//   -4..-2 | vertex colour map |  3 fields, only if the shape has vertex colours
//          +-------------------+
//       -1 | appearance        |  x, y, z: the colour; w: the bits below
//          +-------------------+
//      0.. | the record        |  the shape's file in shapes/ has a diagram of it
//          +-------------------+
//
//           31        30     29 28    24 23                0
//   +----------------+---------+--------+-------------------+
//   | vertex colours | UV wrap |   0    | material's number |
//   +----------------+---------+--------+-------------------+
//
// Both maps are affine (see pack_affine()). They take a hit point to the space in which its
// UvMapping::Wrap applies, and to its interpolated colour.
inline constexpr int kAppearanceField = -1;
inline constexpr unsigned kWrapShift = 29;
inline constexpr std::uint32_t kVertexColoursBit = 1U << 31U;
inline constexpr std::uint32_t kMaterialMask = (1U << 24U) - 1;
// A packed affine map has this many fields.
inline constexpr int kAffineFields = 3;

// A set of shapes, with the BVH over them.
struct Geometry {
  // All the geometries of a built scene share this table.
  SharedSpan<Vec4f> records;
  Bvh bvh;
  // Every ray is tested against these shapes, which are not in the BVH: the infinite shapes, huge
  // spheres, and the transparent spheres if they are few and no other bounded shape is transparent.
  SharedSpan<Ref> unbounded;
  // Bit k is set if the BVH may hold a shape of kind k.
  unsigned bounded_kinds = 0;

  std::uint32_t material_of(Ref shape) const {
    return std::bit_cast<std::uint32_t>(records[(shape >> kKindBits) + kAppearanceField].w) &
           kMaterialMask;
  }
};

// An instance's record. The two numbers and the id are integers, bit-cast to floats.
//
//   field  x               y              z              w
//   0..2   the map from kernel space to the mesh's object space (see pack_affine())
//   3      red             green          blue           first material's number
//   4      mesh's number   object's id    Surface::size  0
//
// The colour multiplies those of the mesh's shapes, and the first material's number is added to
// their materials' numbers.
inline constexpr int kInstanceAppearanceField = 3;
inline constexpr int kInstanceInfoField = 4;
// This stands for the instance of a shape that is not instanced. No instance's Ref equals it,
// because those have kind 1.
inline constexpr Ref kNoInstance = 0;

// The meshes, each in its own object space, and the table of their instances' records.
struct InstancedMeshes {
  std::vector<Geometry> meshes;
  SharedSpan<Vec4f> records;
};

}  // namespace mpitrace
