#pragma once

#include <embree4/rtcore.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "worker/kernel/build/unpack_shapes.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The shapes of a geometry's BVH, as Embree's built-in geometry types.
class EmbreeScene {
 public:
  EmbreeScene(const Geometry& geometry, int node_width)
      : device_(rtcNewDevice("threads=1")), scene_(rtcNewScene(device_)) {
    for (const Ref ref : shapes_in(geometry, node_width)) {
      visit_kind(ref & kKindMask, [&]<class Shape>(Shape) {
        if constexpr (Shape::kBounded)
          collect(Shape::unpack(geometry.records, geometry.records + (ref >> kKindBits)), ref);
      });
    }
    add<Sphere>(RTC_GEOMETRY_TYPE_SPHERE_POINT, 1);
    add<Cone>(RTC_GEOMETRY_TYPE_CONE_LINEAR_CURVE, 2);
    add<Triangle>(RTC_GEOMETRY_TYPE_TRIANGLE, 3);
    add<Quad>(RTC_GEOMETRY_TYPE_QUAD, 4);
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
  template <class Shape>
  struct Collected {
    std::vector<Shape> shapes;
    std::vector<Ref> refs;
  };

  template <class Shape>
  void collect(const Shape& shape, Ref ref) {
    if constexpr (std::is_same_v<Shape, Cylinder>) {
      collect(Cone{cone_to_world(shape.base, shape.axis, shape.radius), 1, shape.ends}, ref);
    } else if constexpr (std::is_same_v<Shape, Cuboid>) {
      for (const Quad& face : faces_of(shape)) collect(face, ref);
    } else if constexpr (std::is_same_v<Shape, Ellipsoid> || std::is_same_v<Shape, Disc>) {
      throw std::runtime_error("Embree is not given ellipsoids or discs");
    } else {
      std::get<Collected<Shape>>(collected_).shapes.push_back(shape);
      std::get<Collected<Shape>>(collected_).refs.push_back(ref);
    }
  }

  static void write_vertices(const Sphere& sphere, Vec4f* out) {
    out[0] = make_vec4f(sphere.centre, sphere.radius);
  }

  static void write_vertices(const Cone& cone, Vec4f* out) {
    const Affine& map = cone.to_world;
    write_vertices(Sphere{map.origin, length(map.x)}, out);
    write_vertices(Sphere{map.origin + map.z, length(map.x) * cone.top_radius}, out + 1);
  }

  template <std::size_t N>
  static void write_vertices(const Polygon<N>& polygon, Vec4f* out) {
    for (const Vec3& corner : polygon.corners) *out++ = make_vec4f(corner);
  }

  template <class Shape>
  void add(RTCGeometryType type, unsigned corners) {
    const std::vector<Shape>& shapes = std::get<Collected<Shape>>(collected_).shapes;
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
    refs_.push_back(std::get<Collected<Shape>>(collected_).refs);
    for (std::size_t i = 0; i < shapes.size(); ++i)
      write_vertices(shapes[i], vertices + i * corners);
    if (corners > 1) {
      // A curve segment has one index, that of its first vertex. A polygon has one for each corner.
      const unsigned indices_per_shape = round ? 1 : corners;
      const auto format = static_cast<RTCFormat>(RTC_FORMAT_UINT + indices_per_shape - 1);
      auto* indices = static_cast<unsigned*>(
          buffer(RTC_BUFFER_TYPE_INDEX, format, indices_per_shape * sizeof(unsigned), 1));
      for (unsigned i = 0; i < shapes.size() * indices_per_shape; ++i)
        indices[i] = i * corners / indices_per_shape;
    }
    if constexpr (std::is_same_v<Shape, Cone>) {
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

  std::tuple<Collected<Sphere>, Collected<Cone>, Collected<Triangle>, Collected<Quad>> collected_;
  RTCDevice device_;
  RTCScene scene_;
  std::vector<std::vector<Ref>> refs_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
