#pragma once

#include <cstddef>
#include <span>

#include "worker/shade/built_scene.h"

// Flattens a built scene into contiguous bytes that hold no pointer, so that ranks can share it.
// Values are copied byte for byte, with no padding between them. In order:
//
//   values        params, features, space, crop_left, crop_top, number of meshes
//   tables        views, shape records, instance records, object_starts, materials,
//                 extended_materials, clips, texels, images, projected_textures,
//                 material_projections, lights, extents
//   opaque        GEOMETRY | value instance_bvh.depth | table instance_bvh.nodes
//   transparent   GEOMETRY | value instance_bvh.depth | table instance_bvh.nodes
//   each mesh     GEOMETRY
//   item buffer   BUFFER
//   each light    BUFFER
//
//   table       = element count (size_t) | padding to the next cache line | elements
//   GEOMETRY    = values bvh.depth, bounded_kinds | tables bvh.nodes, unbounded
//   BUFFER      = values kind, axes, start_depth, faces | tables cells, links
//
// All geometries share the one table of shape records.
namespace mpitrace {

std::size_t flattened_size(const BuiltScene& built);

// `memory` must be aligned to a cache line, here and in view_flattened().
void flatten(const BuiltScene& built, std::byte* memory);

// Returns a built scene whose tables point into `memory`, which must outlive it.
BuiltScene view_flattened(const std::byte* memory);

}  // namespace mpitrace
