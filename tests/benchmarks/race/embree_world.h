#pragma once

#include <embree4/rtcore.h>

#include "tests/benchmarks/race/race_scene.h"

namespace mpitrace {

// These are the geometries' ids.
enum RaceGeometry : std::uint8_t { kRaceSpheres, kRaceSticks, kRaceMesh };

// An occlusion query's context. `transmittance` is indexed by the rays' ids.
struct ShadowContext {
  RTCRayQueryContext base;
  float* transmittance;
  float passing;
};

// Lets a shadow ray go on through a transparent triangle, so that one traversal finds all of them.
inline void attenuate(const RTCFilterFunctionNArguments* hits) {
  const auto* context = reinterpret_cast<const ShadowContext*>(hits->context);
  for (unsigned i = 0; i < hits->N; ++i) {
    if (hits->valid[i] == 0) continue;
    context->transmittance[RTCRayN_id(hits->ray, hits->N, i)] *= context->passing;
    hits->valid[i] = 0;
  }
}

// Builds the scene, which must outlive the result.
inline RTCScene build_world(RTCDevice device, const RaceScene& scene, RTCBuildQuality quality) {
  RTCScene shapes = rtcNewScene(device);
  const auto add = [&](RaceGeometry id, RTCGeometryType type, const auto& vertices,
                       const auto& indices) {
    if (vertices.empty()) return;
    RTCGeometry geometry = rtcNewGeometry(device, type);
    const auto share = [&](RTCBufferType use, RTCFormat scalar, const auto& array) {
      const auto format = static_cast<RTCFormat>(scalar + sizeof array[0] / sizeof(float) - 1);
      rtcSetSharedGeometryBuffer(geometry, use, 0, format, array.data(), 0, sizeof array[0],
                                 array.size());
    };
    share(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT, vertices);
    if (!indices.empty()) share(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT, indices);
    if (id == kRaceMesh && scene.view.mesh_opacity < 1)
      rtcSetGeometryOccludedFilterFunction(geometry, attenuate);
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(shapes, geometry, id);
  };
  const auto commit = [&](RTCScene each) {
    rtcSetSceneBuildQuality(each, quality);
    rtcCommitScene(each);
    if (rtcGetDeviceError(device) != RTC_ERROR_NONE) throw std::runtime_error("Embree failed");
    return each;
  };
  add(kRaceSpheres, RTC_GEOMETRY_TYPE_SPHERE_POINT, scene.spheres, std::vector<unsigned>());
  add(kRaceSticks, RTC_GEOMETRY_TYPE_CONE_LINEAR_CURVE, scene.stick_ends, scene.sticks);
  add(kRaceMesh, RTC_GEOMETRY_TYPE_TRIANGLE, scene.vertices, scene.triangles);
  commit(shapes);
  if (scene.instances.empty()) return shapes;

  RTCScene top_level = rtcNewScene(device);
  for (const RaceScene::Instance& map : scene.instances) {
    RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, shapes);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &map);
    rtcCommitGeometry(instance);
    rtcAttachGeometry(top_level, instance);
  }
  return commit(top_level);
}

}  // namespace mpitrace
