#include "worker/kernel/build/build_bricks.h"

#include "worker/kernel/build/build_bvh.h"
#include "worker/kernel/build/partition.h"
#include "worker/kernel/build/presplit.h"
#include "worker/kernel/build/split_blocks.h"
#include "worker/kernel/build/unpack_shapes.h"

namespace mpitrace {
namespace {

// Testing this many spheres directly costs less than entering a BVH.
constexpr std::size_t kMaxSpheresOutsideBvh = 8;

Brick::Part build_part(std::span<PrimRef> prims, Opacity opacity, const BrickOptions& options,
                       SphereCursor& spheres) {
  BoundedBvh built;
  std::vector<Ref> unbounded;
  if (opacity == kTransparent && prims.size() <= kMaxSpheresOutsideBvh &&
      std::ranges::all_of(prims, &PrimRef::is_sphere)) {
    // Their shadows are multiplied in this order, so it must not depend on the threads.
    std::ranges::sort(prims, {}, [](const PrimRef& prim) { return prim.sphere_tag().id; });
    for (const PrimRef& prim : prims) {
      built.box.add(prim.box());
      unbounded.push_back(spheres.write(prim));
    }
  } else {
    built = build_bvh(prims, options.node_width, options.threads, spheres);
  }
  spheres.write_padding();
  return {std::move(built.bvh), std::move(unbounded), built.box.in_doubles()};
}

Brick build_brick(PackedShapes packed, const KernelSpace& space, const BrickOptions& options) {
  Brick brick{space, {}, packed.tag_fields, packed.prims.size(), {}};
  brick.has_single_sided = !options.single_sided.empty();
  SphereCursor spheres{packed.table.data() + packed.tag_fields};
  const bool has_splits = presplit(
      packed.prims, packed.spheres, [&](Ref shape) { return hull_of(spheres.table, shape); },
      options.threads);
  const std::span<PrimRef> prims = packed.prims;
  const Geometry geometry{.records = spheres.table};
  const auto is_opaque = [&](const PrimRef& prim) {
    return !options.transparent.contains(
        prim.is_sphere() ? material_at(spheres.table, prim.sphere_tag().appearance)
                         : geometry.material_of(prim.ref()));
  };
  const std::size_t opaque =
      options.transparent.empty() ? prims.size() : partition(prims, options.threads, is_opaque);
  brick.parts[kOpaque] = build_part(prims.first(opaque), kOpaque, options, spheres);
  brick.parts[kTransparent] = build_part(prims.subspan(opaque), kTransparent, options, spheres);
  for (Brick::Part& part : brick.parts) part.bvh.has_splits = has_splits;
  brick.table = std::move(packed.table);
  return brick;
}

// Splits the shapes at the median of their centres, along the axis on which those spread the most.
// Ids break ties, so even shapes that coincide are halved.
std::vector<std::vector<ShapeBlock>> halve(std::vector<ShapeBlock> blocks,
                                           std::vector<ShapePlace> sample, int threads) {
  Box centres{sample[0].box.centre(), sample[0].box.centre()};
  for (const ShapePlace& each : sample)
    centres = merge(centres, {each.box.centre(), each.box.centre()});
  const int axis =
      std::max({0, 1, 2}, [&](int a, int b) { return centres.size()[a] < centres.size()[b]; });
  const auto key_of = [&](const ShapePlace& each) {
    return std::pair(each.box.centre()[axis], each.id);
  };
  std::ranges::sort(sample, {}, key_of);
  const auto median = key_of(sample[sample.size() / 2]);
  return split_blocks(
      std::move(blocks), 2, threads, [](std::size_t) { return false; },
      [&](std::size_t, const ShapePlace& each) { return key_of(each) < median ? 0 : 1; });
}

}  // namespace

void build_bricks(std::vector<ShapeBlock> blocks, const KernelSpace& space,
                  const BrickOptions& options, std::vector<Brick>& bricks) {
  std::atomic<std::size_t> bytes = 0;
  parallel_for(options.threads, blocks.size(), 16,
               [&](std::size_t i) { bytes += packed_bytes(blocks[i], options.patterned); });
  if (bytes > options.max_bytes) {
    if (std::vector<ShapePlace> sample = sample_shapes(blocks); sample.size() > 1) {
      for (std::vector<ShapeBlock>& half :
           halve(std::move(blocks), std::move(sample), options.threads))
        build_bricks(std::move(half), space, options, bricks);
      return;
    }
  }
  PackedShapes packed = pack_shapes(std::move(blocks), space, options.patterned,
                                    options.single_sided, options.threads);
  if (!packed.prims.empty()) bricks.push_back(build_brick(std::move(packed), space, options));
}

}  // namespace mpitrace
