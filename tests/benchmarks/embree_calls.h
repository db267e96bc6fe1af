#pragma once

#include <embree4/rtcore.h>
#include <embree4/rtcore_ray.h>

#include <array>
#include <cstdint>

// The ways to hand Embree a packet of rays.
namespace mpitrace {

enum class EmbreeCall : std::uint8_t { kSingleRays, kPackets, kCoherentPackets };

inline constexpr std::array kEmbreeCalls = {EmbreeCall::kSingleRays, EmbreeCall::kPackets,
                                            EmbreeCall::kCoherentPackets};

template <int kWidth>
struct alignas(kWidth * sizeof(float)) EmbreePacket : RTCRayHitNt<kWidth> {
  // Each function traces the rays whose tfar is positive. This one sets their hits.
  void intersect(RTCScene scene, EmbreeCall call) {
    for (unsigned& id : this->hit.geomID) id = RTC_INVALID_GEOMETRY_ID;
    if (call != EmbreeCall::kSingleRays)
      return trace(scene, call, nullptr, rtcIntersect4, rtcIntersect8, rtcIntersect16);
    for (int lane = 0; lane < kWidth; ++lane) {
      if (this->ray.tfar[lane] <= 0) continue;
      RTCRayHit one{ray_in(lane), {}};
      one.hit.geomID = RTC_INVALID_GEOMETRY_ID;
      rtcIntersect1(scene, &one);
      this->ray.tfar[lane] = one.ray.tfar;
      rtcCopyHitToHitN(reinterpret_cast<RTCHitN*>(&this->hit), &one.hit, kWidth, lane);
    }
  }

  // Gives each occluded ray a negative tfar.
  void occlude(RTCScene scene, EmbreeCall call, RTCRayQueryContext* context = nullptr) {
    if (call != EmbreeCall::kSingleRays)
      return trace(scene, call, context, rtcOccluded4, rtcOccluded8, rtcOccluded16);
    auto arguments = arguments_for<RTCOccludedArguments>(call, context);
    for (int lane = 0; lane < kWidth; ++lane) {
      if (this->ray.tfar[lane] <= 0) continue;
      RTCRay one = ray_in(lane);
      rtcOccluded1(scene, &one, &arguments);
      this->ray.tfar[lane] = one.tfar;
    }
  }

 private:
  RTCRay ray_in(int lane) {
    return rtcGetRayFromRayN(reinterpret_cast<RTCRayN*>(&this->ray), kWidth, lane);
  }

  template <class Arguments>
  static Arguments arguments_for(EmbreeCall call, RTCRayQueryContext* context) {
    Arguments arguments{};
    arguments.flags = call == EmbreeCall::kCoherentPackets ? RTC_RAY_QUERY_FLAG_COHERENT
                                                           : RTC_RAY_QUERY_FLAG_INCOHERENT;
    arguments.feature_mask = RTC_FEATURE_FLAG_ALL;
    arguments.context = context;
    return arguments;
  }

  void trace(RTCScene scene, EmbreeCall call, RTCRayQueryContext* context, auto for_4, auto for_8,
             auto for_16) {
    alignas(EmbreePacket) std::array<int, kWidth> valid{};
    for (int lane = 0; lane < kWidth; ++lane) valid[lane] = this->ray.tfar[lane] > 0 ? -1 : 0;
    const auto run = [&]<class Data, class Arguments>(
                         void (*function)(const int*, RTCScene, Data*, Arguments*)) {
      auto arguments = arguments_for<Arguments>(call, context);
      function(valid.data(), scene, reinterpret_cast<Data*>(this), &arguments);
    };
    kWidth == 4 ? run(for_4) : kWidth == 8 ? run(for_8) : run(for_16);
  }
};

}  // namespace mpitrace
