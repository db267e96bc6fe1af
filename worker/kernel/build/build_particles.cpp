#include "worker/kernel/build/build_particles.h"

#include "common/base/parallel_for.h"
#include "common/scene/serialization.h"
#include "worker/kernel/build/build_bvh.h"
#include "worker/kernel/build/write_record.h"

namespace mpitrace {
namespace {

UninitializedVector<PrimRef> take_prims(ParticleSet& set, const KernelSpace& space, int threads) {
  std::vector<std::size_t> firsts{0};
  for (const auto& chunk : set.chunks) firsts.push_back(firsts.back() + chunk.size());
  UninitializedVector<PrimRef> prims(firsts.back());
  parallel_for(threads, set.chunks.size(), 4, [&](std::size_t i) {
    const UninitializedVector<Particle> chunk = std::move(set.chunks[i]);
    std::ranges::transform(chunk, prims.data() + firsts[i], [&](const Particle& particle) {
      return PrimRef(particle, static_cast<float>(space.scale), 0);
    });
  });
  return prims;
}

// Field 0 is the appearance that all the particles share, and their spheres follow.
void add_bricks(std::span<PrimRef> prims, Brick brick, const BrickOptions& options, int axis,
                std::vector<Brick>& bricks) {
  const std::size_t fields = 1 + prims.size() + Bvh::kMaxWidth;
  if (fields * sizeof(Vec4f) > options.max_bytes && prims.size() > 1) {
    const std::size_t half = prims.size() / 2;
    std::ranges::nth_element(prims, prims.begin() + half, {},
                             [&](const PrimRef& prim) { return prim.centre(axis); });
    for (const std::span<PrimRef> part : {prims.first(half), prims.subspan(half)})
      add_bricks(part, brick, options, (axis + 1) % 3, bricks);
    return;
  }
  brick.shapes = prims.size();
  brick.tag_fields = tag_fields_for(fields);
  UninitializedVector<Vec4f> table(brick.tag_fields + fields);
  SphereCursor spheres{&table[brick.tag_fields], 1};
  spheres.table[0] = pack_appearance({Rgb::grey(1)});
  brick.parts[kOpaque].bvh = build_bvh(prims, options.node_width, options.threads, spheres).bvh;
  spheres.write_padding();
  brick.table = std::move(table);
  bricks.push_back(std::move(brick));
}

}  // namespace

void build_particles(ParticleSet set, const Box& box, const BrickOptions& options,
                     std::vector<Brick>& bricks) {
  // The space keeps the set's origin, so that no coordinate is rounded again.
  const double reach = std::max(max_abs(box.low), max_abs(box.high));
  Brick brick{{{}, std::ldexp(1, -std::max(std::ilogb(reach), -100))}, {}, 0, 0, {}, true};
  brick.parts[kOpaque].box = brick.space.box(box);
  if (!set.is_packed()) {
    UninitializedVector<PrimRef> prims = take_prims(set, brick.space, options.threads);
    return add_bricks(prims, brick, options, 0, bricks);
  }
  UninitializedVector<PrimRef> prims(set.bricks.size());
  for (std::size_t i = 0; i < prims.size(); ++i)
    prims[i] = PrimRef(brick.space.box(set.brick_boxes[i]), i << kKindBits | kPackedBrickKind);
  SphereCursor no_spheres;
  brick.parts[kOpaque].bvh = build_bvh(prims, options.node_width, options.threads, no_spheres).bvh;
  const std::string file = serialize_packed_file(set.packed);
  brick.packed_file = std::vector(file.begin(), file.end());
  brick.packed_bricks = std::move(set.bricks);
  bricks.push_back(std::move(brick));
}

}  // namespace mpitrace
