#pragma once

#include "tests/benchmarks/embree_calls.h"
#include "tests/benchmarks/embree_scene.h"
#include "worker/kernel/accelerator.h"
#include "worker/kernel/unbounded.h"
#include "worker/shade/scene_in_view.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

struct EmbreeMode {
  EmbreeCall for_eye_rays;
  EmbreeCall for_other_rays;
};

// An Accelerator that traces with Embree, for comparison with the kernel's Traversal.
class EmbreeAccelerator final : public Accelerator {
 public:
  EmbreeAccelerator(const EmbreeScene& scene, const SceneInView& built, EmbreeMode mode)
      : scene_(scene), built_(built), mode_(mode) {}

  void find_closest(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& buffer) override {
    trace<Query::kClosestHit>(tile, groups, &buffer == &built_.buffers.item_buffer);
  }

  void find_any(Tile<Rays>& tile, GroupSet groups, const ItemBuffer& /*buffer*/) override {
    trace<Query::kAnyHit>(tile, groups, false);
  }

 private:
  // Embree cannot skip the shape that a ray leaves without a slow filter, so rays start farther on.
  static constexpr float kTNear = 2e-5F;

  using Packet = EmbreePacket<kLanes>;

  template <Query kQuery>
  void trace(Tile<Rays>& tile, GroupSet groups, bool from_eye) {
    groups = test_unbounded<kQuery>(built_.opaque.shapes, tile, groups);
    const EmbreeCall call = from_eye ? mode_.for_eye_rays : mode_.for_other_rays;
    while (groups != 0) {
      Rays& rays = tile[take_lowest_bit(groups)];
      fill(rays, packet_);
      kQuery == Query::kAnyHit ? packet_.occlude(scene_.handle(), call)
                               : packet_.intersect(scene_.handle(), call);
      collect<kQuery>(packet_, rays);
    }
  }

  HWY_INLINE static void fill(const Rays& rays, Packet& packet) {
    auto& ray = packet.ray;
    store(rays.origin.x, ray.org_x);
    store(rays.origin.y, ray.org_y);
    store(rays.origin.z, ray.org_z);
    store(rays.direction.x, ray.dir_x);
    store(rays.direction.y, ray.dir_y);
    store(rays.direction.z, ray.dir_z);
    store(Float(kTNear), ray.tnear);
    store(rays.t_max, ray.tfar);
    store(Float(0), ray.time);
    store(Uint(~0U), ray.mask);
    store(Uint(0), ray.flags);
  }

  template <Query kQuery>
  HWY_INLINE void collect(const Packet& packet, Rays& rays) const {
    // Embree marks an occluded ray with a tfar of minus infinity, which becomes kInactive.
    rays.t_max = max(load(packet.ray.tfar), kInactive);
    if constexpr (kQuery == Query::kAnyHit) return;
    for (unsigned left = bits(~equal(load(packet.hit.geomID), RTC_INVALID_GEOMETRY_ID));
         left != 0;) {
      const int lane = take_lowest_bit(left);
      set_lane(rays.hit, lane, scene_.ref(packet.hit.geomID[lane], packet.hit.primID[lane]));
    }
  }

  Packet packet_{};
  const EmbreeScene& scene_;
  const SceneInView& built_;
  EmbreeMode mode_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
