// Renders the race's scenes on one thread, with as little as Embree needs around it. Each kind of
// ray gets the fastest call style, and the scene the faster build quality.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "tests/benchmarks/embree_calls.h"
#include "tests/benchmarks/race/embree_world.h"

namespace mpitrace {
namespace {

#ifdef __AVX512F__
constexpr int kWidth = 16;
#else
constexpr int kWidth = 8;
#endif
// A packet of eye rays covers this many pixels across and down.
constexpr int kAcross = 4;
constexpr int kDown = kWidth / kAcross;
constexpr float kFar = 1e30F;

struct Packet : EmbreePacket<kWidth> {
  Packet() : EmbreePacket<kWidth>{} {
    for (int lane = 0; lane < kWidth; ++lane) {
      ray.mask[lane] = ~0U;
      ray.id[lane] = lane;
    }
  }

  void aim(int lane, const V3f& origin, const V3f& direction) {
    ray.org_x[lane] = origin.x, ray.org_y[lane] = origin.y, ray.org_z[lane] = origin.z;
    ray.dir_x[lane] = direction.x, ray.dir_y[lane] = direction.y, ray.dir_z[lane] = direction.z;
    ray.tfar[lane] = kFar;
  }
};

V3f unit(const V3f& v) { return v * (1 / std::sqrt(v.dot(v))); }

class EmbreeRenderer {
 public:
  explicit EmbreeRenderer(const RaceScene& scene) : scene_(scene), view_(scene.view) {
    RTCDevice device = rtcNewDevice("threads=1");
    for (const RTCBuildQuality quality : {RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_HIGH})
      worlds_.push_back(build_world(device, scene, quality));
    // Uniform points on a sphere, in Fibonacci's spiral, make the occlusion rays.
    for (std::size_t i = 0; i < sphere_points_.size(); ++i) {
      const float z = 1 - static_cast<float>(2 * i + 1) / sphere_points_.size();
      const float angle = static_cast<float>(i) * 2.399963F;
      const float ring = std::sqrt(1 - z * z);
      sphere_points_[i] = V3f(ring * std::cos(angle), ring * std::sin(angle), z) * 0.9999F;
    }
    rtcInitRayQueryContext(&context_.base);
    context_.transmittance = transmittance_.data();
    context_.passing = 1 - view_.mesh_opacity;
  }

  // Makes each choice in turn, by timing a part of the rows.
  void prepare(Frame& frame) {
    if (std::exchange(tuned_for_, frame.occlusion_rays) == frame.occlusion_rays) return;
    world_ = worlds_[0];
    const auto choose = [&](auto& choice, const auto& candidates) {
      auto best = std::pair(1e9, choice);
      for (int round = 0; round < 2; ++round) {
        for (const auto& candidate : candidates) {
          choice = candidate;
          const double start = processor_seconds();
          render(frame, 8);
          best = std::min(best, {processor_seconds() - start, choice});
        }
      }
      choice = best.second;
    };
    if (frame.occlusion_rays > 0) choose(occlusion_call_, kEmbreeCalls);
    choose(shadow_call_, kEmbreeCalls);
    choose(eye_call_, kEmbreeCalls);
    choose(world_, worlds_);
  }

  // Renders one band of 8 rows in every `stride`.
  void render(Frame& frame, int stride = 1) {
    constexpr int kBand = 8;
    for (int band = 0; band < frame.side; band += kBand * stride) {
      for (int x = 0; x < frame.side; x += kAcross) {
        for (int y = band; y < band + kBand; y += kDown) render_packet(x, y, frame);
      }
    }
  }

 private:
  template <class Value>
  using Lanes = std::array<Value, kWidth>;

  struct Surface {
    bool is_hit = false;
    V3f front, back, normal, colour;
    float opacity = 1;
  };

  void render_packet(int left, int top, Frame& frame) {
    const V3f right = unit(view_.forward.cross({0, 1, 0}));
    const V3f up = right.cross(view_.forward);
    const float half = std::tan(view_.degrees * std::numbers::pi_v<float> / 360);
    const auto offset = [&](int pixel) {
      return half * (static_cast<float>(2 * pixel + 1) / static_cast<float>(frame.side) - 1);
    };
    Lanes<V3f> directions;
    Lanes<V3f> colours;
    Lanes<float> weights;
    for (int lane = 0; lane < kWidth; ++lane) {
      directions[lane] = unit(view_.forward + right * offset(left + lane % kAcross) -
                              up * offset(top + lane / kAcross));
      eye_.aim(lane, view_.eye, directions[lane]);
      colours[lane] = V3f(0);
      weights[lane] = 1;
    }
    for (bool goes_on = true; std::exchange(goes_on, false);) {
      eye_.intersect(world_, eye_call_);
      bool hits_any = false;
      for (int lane = 0; lane < kWidth; ++lane) {
        const bool is_active = eye_.ray.tfar[lane] > 0;
        frame.rays += is_active ? 1 : 0;
        surfaces_[lane].is_hit = is_active && eye_.hit.geomID[lane] != RTC_INVALID_GEOMETRY_ID;
        hits_any |= surfaces_[lane].is_hit;
        if (surfaces_[lane].is_hit) {
          describe(lane, directions[lane]);
        } else if (is_active) {
          colours[lane] += view_.background * weights[lane];
        }
        eye_.ray.tfar[lane] = -1;
      }
      if (!hits_any) break;
      const Lanes<float> light = gather_light(frame);
      for (int lane = 0; lane < kWidth; ++lane) {
        const Surface& surface = surfaces_[lane];
        if (!surface.is_hit) continue;
        colours[lane] += surface.colour * (light[lane] * surface.opacity * weights[lane]);
        if (surface.opacity == 1) continue;
        weights[lane] *= 1 - surface.opacity;
        eye_.aim(lane, surface.back, directions[lane]);
        goes_on = true;
      }
    }
    for (int lane = 0; lane < kWidth; ++lane) {
      const std::size_t pixel = (top + lane / kAcross) * frame.side + left + lane % kAcross;
      for (int channel = 0; channel < 3; ++channel) {
        frame.pixels[3 * pixel + channel] =
            static_cast<char>(std::lrint(std::min(colours[lane][channel], 1.0F) * 255));
      }
    }
  }

  void describe(int lane, const V3f& direction) {
    const auto& [ray, hit] = static_cast<const RTCRayHitNt<kWidth>&>(eye_);
    Surface& surface = surfaces_[lane];
    const unsigned shape = hit.primID[lane];
    V3f flat(hit.Ng_x[lane], hit.Ng_y[lane], hit.Ng_z[lane]);
    V3f smooth = flat;
    if (hit.geomID[lane] == kRaceMesh) {
      const auto [a, b, c] = scene_.triangles[shape];
      smooth = scene_.normals[a] * (1 - hit.u[lane] - hit.v[lane]) +
               scene_.normals[b] * hit.u[lane] + scene_.normals[c] * hit.v[lane];
      surface.colour = view_.mesh_colour;
      surface.opacity = view_.mesh_opacity;
    } else {
      const bool is_sphere = hit.geomID[lane] == kRaceSpheres;
      surface.colour =
          scene_.palette[(is_sphere ? scene_.sphere_colours : scene_.stick_colours)[shape]];
      surface.opacity = 1;
    }
    if (!scene_.instances.empty()) {
      // The instances are only turned, moved and scaled evenly, so normals map as vectors do.
      const RaceScene::Instance& map = scene_.instances[hit.instID[0][lane]];
      for (V3f* each : {&flat, &smooth})
        *each = map[0] * each->x + map[1] * each->y + map[2] * each->z;
    }
    const V3f point =
        V3f(ray.org_x[lane], ray.org_y[lane], ray.org_z[lane]) + direction * ray.tfar[lane];
    const V3f lift = unit(flat) * (flat.dot(direction) < 0 ? clearance_ : -clearance_);
    surface.front = point + lift;
    surface.back = point - lift;
    surface.normal = unit(smooth.dot(direction) < 0 ? smooth : -smooth);
  }

  // Leaves in transmittance_ the share of light that passes along each of shadows_' rays.
  void trace_shadows(EmbreeCall call, Frame& frame) {
    transmittance_.fill(1);
    frame.rays += std::ranges::count(shadows_.ray.tfar, kFar);
    shadows_.occlude(world_, call, &context_.base);
    for (int lane = 0; lane < kWidth; ++lane) {
      if (shadows_.ray.tfar[lane] < 0) transmittance_[lane] = 0;
    }
  }

  Lanes<float> gather_light(Frame& frame) {
    Lanes<float> light{};
    for (const V3f& toward : view_.lights) {
      Lanes<float> cosines{};
      for (int lane = 0; lane < kWidth; ++lane) {
        const Surface& surface = surfaces_[lane];
        if (surface.is_hit) cosines[lane] = surface.normal.dot(toward);
        shadows_.aim(lane, surface.front, toward);
        if (cosines[lane] <= 0) shadows_.ray.tfar[lane] = -1;
      }
      trace_shadows(shadow_call_, frame);
      for (int lane = 0; lane < kWidth; ++lane)
        light[lane] += view_.light_strength * cosines[lane] * transmittance_[lane];
    }
    for (int lane = 0; lane < kWidth; ++lane) {
      if (surfaces_[lane].is_hit) light[lane] += view_.ambient * visibility(surfaces_[lane], frame);
    }
    return light;
  }

  // The frame's occlusion rays must fill whole packets.
  float visibility(const Surface& surface, Frame& frame) {
    if (frame.occlusion_rays == 0) return 1;
    const std::size_t step = sphere_points_.size() / frame.occlusion_rays;
    random_ = random_ * 1664525U + 1013904223U;
    std::size_t point = (random_ >> 16U) % step;
    float sum = 0;
    for (int first = 0; first < frame.occlusion_rays; first += kWidth) {
      for (int lane = 0; lane < kWidth; ++lane, point += step)
        shadows_.aim(lane, surface.front, unit(surface.normal + sphere_points_[point]));
      trace_shadows(occlusion_call_, frame);
      for (const float each : transmittance_) sum += each;
    }
    return sum / static_cast<float>(frame.occlusion_rays);
  }

  Packet eye_;
  Packet shadows_;
  const RaceScene& scene_;
  const RaceScene::View& view_;
  float clearance_ = view_.eye.length() * 2e-6F;
  std::vector<RTCScene> worlds_;
  RTCScene world_ = nullptr;
  EmbreeCall eye_call_ = EmbreeCall::kCoherentPackets;
  EmbreeCall shadow_call_ = EmbreeCall::kPackets;
  EmbreeCall occlusion_call_ = EmbreeCall::kSingleRays;
  int tuned_for_ = -1;
  Lanes<Surface> surfaces_{};
  Lanes<float> transmittance_{};
  ShadowContext context_{};
  std::array<V3f, 1024> sphere_points_;
  std::uint32_t random_ = 0;
};

}  // namespace
}  // namespace mpitrace

int main(int argc, char** argv) {
  return mpitrace::serve_frames<mpitrace::EmbreeRenderer>(argc, argv);
}
