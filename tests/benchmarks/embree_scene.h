#pragma once

#include <embree3/rtcore.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "worker/kernel/listed_shapes.h"
#include "worker/kernel/packed_shapes.h"

namespace mpitrace {

// A scene's shapes as Embree's built-in geometry types, in kernel space.
class EmbreeScene {
 public:
  EmbreeScene(const ListedShapes& scene, const KernelSpace& space, const PackedShapes& packed)
      : space_(space),
        packed_(packed),
        device_(rtcNewDevice("threads=1")),
        scene_(rtcNewScene(device_)) {
    if (!scene.all<Ellipsoid>().empty() || !scene.all<Disc>().empty()) {
      throw std::runtime_error("Embree is not given ellipsoids or discs");
    }
    add(scene.all<Sphere>(), RTC_GEOMETRY_TYPE_SPHERE_POINT, 1);
    add(scene.all<Cone>(), RTC_GEOMETRY_TYPE_CONE_LINEAR_CURVE, 2);
    add(scene.all<Triangle>(), RTC_GEOMETRY_TYPE_TRIANGLE, 3);
    add(scene.all<SmoothTriangle>(), RTC_GEOMETRY_TYPE_TRIANGLE, 3);
    add(scene.all<Quad>(), RTC_GEOMETRY_TYPE_QUAD, 4);
  }

  ~EmbreeScene() {
    rtcReleaseScene(scene_);
    rtcReleaseDevice(device_);
  }

  EmbreeScene(const EmbreeScene&) = delete;
  EmbreeScene& operator=(const EmbreeScene&) = delete;

  void build(RTCBuildQuality quality) {
    rtcSetSceneBuildQuality(scene_, quality);
    rtcCommitScene(scene_);
    if (rtcGetDeviceError(device_) != RTC_ERROR_NONE) throw std::runtime_error("Embree failed");
  }

  RTCScene handle() const { return scene_; }
  Ref ref(unsigned geometry, unsigned primitive) const { return refs_[geometry][primitive]; }

 private:
  void write_vertices(const Sphere& sphere, Vec4f* out) const {
    out[0] = make_vec4f(space_.point(sphere.centre), sphere.radius * space_.scale);
  }

  void write_vertices(const Cone& cone, Vec4f* out) const {
    const Affine& map = cone.to_world;
    write_vertices(Sphere{map.origin, length(map.x)}, out);
    write_vertices(Sphere{map.origin + map.z, length(map.x) * cone.top_radius}, out + 1);
  }

  template <std::size_t N>
  void write_vertices(const Polygon<N>& polygon, Vec4f* out) const {
    for (const Vec3& corner : polygon.corners) *out++ = make_vec4f(space_.point(corner));
  }

  template <class Shape>
  void add(const std::vector<Shape>& shapes, RTCGeometryType type, unsigned corners) {
    if (shapes.empty()) return;
    RTCGeometry geometry = rtcNewGeometry(device_, type);
    const auto buffer = [&](RTCBufferType use, RTCFormat format, std::size_t size,
                            std::size_t count) {
      return rtcSetNewGeometryBuffer(geometry, use, 0, format, size, count * shapes.size());
    };
    const bool round = corners <= 2;
    auto* vertices = static_cast<Vec4f*>(buffer(RTC_BUFFER_TYPE_VERTEX,
                                                round ? RTC_FORMAT_FLOAT4 : RTC_FORMAT_FLOAT3,
                                                sizeof(Vec4f), corners));
    std::vector<Ref>& refs = refs_.emplace_back();
    for (const Shape& shape : shapes) {
      write_vertices(shape, vertices + refs.size() * corners);
      refs.push_back(packed_.refs[shape.id]);
    }
    if (corners > 1) {
      // A curve segment has one index, that of its first vertex. A polygon has one for each corner.
      const unsigned indices_per_shape = round ? 1 : corners;
      const auto format = static_cast<RTCFormat>(RTC_FORMAT_UINT + indices_per_shape - 1);
      auto* indices = static_cast<unsigned*>(
          buffer(RTC_BUFFER_TYPE_INDEX, format, indices_per_shape * sizeof(unsigned), 1));
      for (unsigned i = 0; i < shapes.size() * indices_per_shape; ++i)
        indices[i] = i * corners / indices_per_shape;
    }
    if constexpr (std::is_base_of_v<Cone, Shape>) {
      // Embree leaves out the cap at an end that is flagged as having a neighbour.
      auto* flags =
          static_cast<unsigned char*>(buffer(RTC_BUFFER_TYPE_FLAGS, RTC_FORMAT_UCHAR, 1, 1));
      std::ranges::transform(shapes, flags, [](const Cone& cone) {
        return cone.ends == Ends::kOpen
                   ? RTC_CURVE_FLAG_NEIGHBOR_LEFT | RTC_CURVE_FLAG_NEIGHBOR_RIGHT
                   : 0;
      });
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene_, geometry);
    rtcReleaseGeometry(geometry);
  }

  const KernelSpace& space_;
  const PackedShapes& packed_;
  RTCDevice device_;
  RTCScene scene_;
  std::vector<std::vector<Ref>> refs_;
};

}  // namespace mpitrace
