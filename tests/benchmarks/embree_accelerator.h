#pragma once

#include <embree3/rtcore_ray.h>

#include "tests/benchmarks/embree_scene.h"
#include "worker/kernel/accelerator.h"
#include "worker/kernel/unbounded.h"
#include "worker/shade/scene_in_view.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

enum class EmbreeCall : std::uint8_t { kSingleRays, kPackets, kStreams };

// Selects the rays that are traced with RTC_INTERSECT_CONTEXT_FLAG_COHERENT.
enum class Coherent : std::uint8_t { kNone, kEyeRays, kAll };

struct EmbreeMode {
  EmbreeCall call;
  Coherent coherent;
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

  // One group in Embree's layout. Embree calls this a packet.
  struct alignas(sizeof(Float)) GroupRayHit : RTCRayHitNt<kLanes> {};

  template <Query kQuery>
  void trace(Tile<Rays>& tile, GroupSet groups, bool from_eye) {
    groups = test_unbounded<kQuery>(built_.opaque.shapes, tile, groups);
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    if (mode_.coherent == Coherent::kAll || (from_eye && mode_.coherent == Coherent::kEyeRays)) {
      context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    }
    unsigned count = 0;
    for (GroupSet left = groups; left != 0;) fill(tile[take_lowest_bit(left)], ray_hits_[count++]);
    if (mode_.call == EmbreeCall::kStreams) {
      call_stream<kQuery>(context, count);
    } else {
      for (unsigned i = 0; i < count; ++i) {
        mode_.call == EmbreeCall::kPackets ? call_packet<kQuery>(context, ray_hits_[i])
                                           : call_single<kQuery>(context, ray_hits_[i]);
      }
    }
    for (count = 0; groups != 0;)
      collect<kQuery>(ray_hits_[count++], tile[take_lowest_bit(groups)]);
  }

  HWY_INLINE static void fill(const Rays& rays, GroupRayHit& ray_hit) {
    auto& ray = ray_hit.ray;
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
    store(Uint(RTC_INVALID_GEOMETRY_ID), ray_hit.hit.geomID);
  }

  template <Query kQuery>
  void call_stream(RTCIntersectContext& context, unsigned count) {
    const auto call = [&](auto function, auto* first) {
      function(scene_.handle(), &context, first, kLanes, count, sizeof(GroupRayHit));
    };
    if (kQuery == Query::kAnyHit)
      return call(rtcOccludedNM, reinterpret_cast<RTCRayN*>(ray_hits_.data()));
    call(rtcIntersectNM, reinterpret_cast<RTCRayHitN*>(ray_hits_.data()));
  }

  template <Query kQuery>
  void call_packet(RTCIntersectContext& context, GroupRayHit& ray_hit) {
    const LaneWords valid = to_memory(select(load(ray_hit.ray.tfar) > 0.0F, Uint(~0U), 0U));
    const auto call =
        [&]<class Data>(void (*function)(const int*, RTCScene, RTCIntersectContext*, Data*)) {
          function(reinterpret_cast<const int*>(valid.data()), scene_.handle(), &context,
                   reinterpret_cast<Data*>(&ray_hit));
        };
    if (kLanes == 4) kQuery == Query::kAnyHit ? call(rtcOccluded4) : call(rtcIntersect4);
    if (kLanes == 8) kQuery == Query::kAnyHit ? call(rtcOccluded8) : call(rtcIntersect8);
    if (kLanes == 16) kQuery == Query::kAnyHit ? call(rtcOccluded16) : call(rtcIntersect16);
  }

  template <Query kQuery>
  void call_single(RTCIntersectContext& context, GroupRayHit& ray_hit) {
    for (unsigned left = bits(load(ray_hit.ray.tfar) > 0.0F); left != 0;) {
      const int lane = take_lowest_bit(left);
      RTCRayHit one{rtcGetRayFromRayN(reinterpret_cast<RTCRayN*>(&ray_hit), kLanes, lane), {}};
      one.hit.geomID = RTC_INVALID_GEOMETRY_ID;
      kQuery == Query::kAnyHit ? rtcOccluded1(scene_.handle(), &context, &one.ray)
                               : rtcIntersect1(scene_.handle(), &context, &one);
      ray_hit.ray.tfar[lane] = one.ray.tfar;
      ray_hit.hit.geomID[lane] = one.hit.geomID;
      ray_hit.hit.primID[lane] = one.hit.primID;
    }
  }

  template <Query kQuery>
  HWY_INLINE void collect(const GroupRayHit& ray_hit, Rays& rays) const {
    // Embree marks an occluded ray with a tfar of minus infinity, which becomes kInactive.
    rays.t_max = max(load(ray_hit.ray.tfar), kInactive);
    if constexpr (kQuery == Query::kAnyHit) return;
    for (unsigned left = bits(~equal(load(ray_hit.hit.geomID), RTC_INVALID_GEOMETRY_ID));
         left != 0;) {
      const int lane = take_lowest_bit(left);
      set_lane(rays.hit, lane, scene_.ref(ray_hit.hit.geomID[lane], ray_hit.hit.primID[lane]));
    }
  }

  Tile<GroupRayHit> ray_hits_;
  const EmbreeScene& scene_;
  const SceneInView& built_;
  EmbreeMode mode_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
