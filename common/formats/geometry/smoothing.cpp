#include "common/formats/geometry/smoothing.h"

#include <span>

#include "common/formats/geometry/welding.h"
#include "common/math/elementary.h"

namespace mpitrace {
namespace {

// If more triangles than this share a vertex, as at a cone's tip, an evenly spaced subset is
// averaged.
constexpr std::size_t kMaxNeighbours = 64;
// A thread smooths a bucket of this many consecutive vertices at a time, within its cache.
constexpr std::uint32_t kBucketSize = 1U << 11U;
// Scanned models list their faces in no order, so their data is prefetched this far ahead.
constexpr std::size_t kFacesAhead = 8;

// Returns atan2(y, x) for a positive y, to within 2e-8, by formula 4.4.49 of Abramowitz and Stegun.
// portable::atan2() would take longer than all the rest of smoothing.
double rough_atan2(double y, double x) {
  const double run = std::abs(x);
  const double ratio = std::min(y, run) / std::max(y, run);
  const double square = ratio * ratio;
  const double fourth = square * square;
  const double low = 1 - 0.3333314528 * square + (0.1999355085 - 0.1420889944 * square) * fourth;
  const double high = 0.1065626393 - 0.0752896400 * square +
                      (0.0429096138 - 0.0161657367 * square + 0.0028662257 * fourth) * fourth;
  const double small = ratio * (low + high * (fourth * fourth));
  constexpr double kRightAngle = std::numbers::pi / 2;
  // Signs choose the octant, since branches would be mispredicted.
  const double acute = kRightAngle / 2 - std::copysign(kRightAngle / 2 - small, run - y);
  return kRightAngle - std::copysign(kRightAngle - acute, x);
}

// One corner of a triangle, with its angle and the triangle's unit normal.
struct Wedge {
  Vec3 normal() const { return {direction[0], direction[1], direction[2]}; }

  std::array<float, 3> direction;
  float angle;
  std::uint32_t face;
  int corner;
};

class Smoother {
 public:
  Smoother(const IndexedTriangles& triangles, double crease_degrees, SmoothingGroups groups,
           int threads, NormalSet& set)
      : triangles_(triangles),
        threads_(threads),
        set_(set),
        // An edge of exactly the crease angle stays sharp, however its corners were rounded.
        min_cosine_(portable::cos(radians(groups.of_faces.empty() ? crease_degrees : 180)) + 1e-6),
        min_half_cosine_(std::sqrt((1 + min_cosine_) / 2) + 1e-6),
        groups_(std::move(groups.of_faces)),
        vertices_(std::move(groups.of_points)) {}

  void run() {
    const auto first = std::ranges::find(set_.facings, Facing::kNoNormals);
    if (groups_.empty())
      weld(triangles_.triangle(triangles_.faces[first - set_.facings.begin()]).corners[0]);
    fill_buckets();
    const std::size_t buckets = bucket_starts_.size() - 1;
    std::atomic<std::size_t> next = 0;
    parallel_for(threads_, std::min<std::size_t>(chunks_, buckets), 1, [&](std::size_t) {
      UninitializedVector<Wedge> wedges;
      for (std::size_t bucket = next++; bucket < buckets; bucket = next++)
        smooth_bucket(bucket, wedges);
    });
    parallel_for(threads_, triangles_.faces.size(), kMeshGrain, [&](std::size_t face) {
      if (face + kFacesAhead < triangles_.faces.size()) prefetch(face + kFacesAhead);
      if (is_wanted(face)) sanitize(face);
    });
  }

 private:
  bool is_wanted(std::size_t face) const { return set_.facings[face] == Facing::kNoNormals; }

  // GCC drops a call that only prefetches, unless it is inlined.
  [[gnu::always_inline]] void prefetch(std::size_t face) const {
    for (const std::uint32_t point : triangles_.faces[face].vertices) {
      __builtin_prefetch(&triangles_.points[point]);
      __builtin_prefetch(&vertices_[point]);
    }
    __builtin_prefetch(&set_.normals[face]);
  }

  // Gives all the points in one cell of a fine grid the same vertex number.
  void weld(Vec3 origin) {
    const double extent = parallel_max(threads_, triangles_.faces.size(), [&](std::size_t face) {
      if (!is_wanted(face)) return 0.0;
      const auto [a, b, c] = triangles_.triangle(triangles_.faces[face]).corners;
      return max_abs(max(max(max(a, b), c) - origin, origin - min(min(a, b), c)));
    });
    // The scale is not round, so that no coordinate that people write lies on a cell's edge.
    const double cells_per_unit = 1'234'567.891 / extent;
    // Adding this rounds to a whole number.
    constexpr double kRounder = 0x1.8p52;
    vertices_ = first_equals(threads_, triangles_.points.size(), [&](std::size_t point) {
      return (triangles_.points[point] - origin) * cells_per_unit +
             Vec3{kRounder, kRounder, kRounder};
    });
  }

  // Calls visit(counter, face) once for each bucket that a face touches. Each chunk of faces has a
  // counter for each bucket.
  void for_each_touch(std::vector<std::vector<std::size_t>>& counters, const auto& visit) const {
    const std::size_t count = triangles_.faces.size();
    parallel_for(threads_, chunks_, 1, [&](std::size_t chunk) {
      const std::size_t end = count * (chunk + 1) / chunks_;
      for (std::size_t face = count * chunk / chunks_; face < end; ++face) {
        if (!is_wanted(face)) continue;
        const auto bucket_at = [&](int corner) {
          return vertices_[triangles_.faces[face].vertices[corner]] / kBucketSize;
        };
        const std::array buckets = {bucket_at(0), bucket_at(1), bucket_at(2)};
        visit(counters[chunk][buckets[0]], face);
        if (buckets[1] != buckets[0]) visit(counters[chunk][buckets[1]], face);
        if (buckets[2] != buckets[0] && buckets[2] != buckets[1])
          visit(counters[chunk][buckets[2]], face);
      }
    });
  }

  // Lists each bucket's faces in ascending order, by a counting sort.
  void fill_buckets() {
    const std::size_t buckets = (vertices_.size() - 1) / kBucketSize + 1;
    std::vector counters(chunks_, std::vector<std::size_t>(buckets));
    for_each_touch(counters, [](std::size_t& counter, std::size_t) { ++counter; });
    std::size_t total = 0;
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      bucket_starts_.push_back(total);
      for (std::vector<std::size_t>& chunk : counters) total += std::exchange(chunk[bucket], total);
    }
    bucket_starts_.push_back(total);
    bucket_faces_.resize(total);
    for_each_touch(counters,
                   [&](std::size_t& at, std::size_t face) { bucket_faces_[at++] = face; });
  }

  // Sorts the bucket's wedges by vertex, again by counting, and averages them.
  void smooth_bucket(std::size_t bucket, UninitializedVector<Wedge>& wedges) const {
    const std::span faces(bucket_faces_.data() + bucket_starts_[bucket],
                          bucket_faces_.data() + bucket_starts_[bucket + 1]);
    // A corner in another bucket gets kBucketSize.
    const auto slot_at = [&](std::uint32_t face, int corner) {
      return std::min<std::uint32_t>(
          vertices_[triangles_.faces[face].vertices[corner]] - bucket * kBucketSize, kBucketSize);
    };
    std::array<std::size_t, kBucketSize + 1> ends{};
    for (std::size_t i = 0; i < faces.size(); ++i) {
      __builtin_prefetch(&triangles_.faces[faces[std::min(i + 2 * kFacesAhead, faces.size() - 1)]]);
      for (int corner = 0; corner < 3; ++corner) ++ends[slot_at(faces[i], corner)];
    }
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    wedges.clear();
    wedges.resize(ends.back());
    for (std::size_t i = 0; i < faces.size(); ++i) {
      __builtin_prefetch(&triangles_.faces[faces[std::min(i + 2 * kFacesAhead, faces.size() - 1)]]);
      if (i + kFacesAhead < faces.size()) prefetch(faces[i + kFacesAhead]);
      const std::uint32_t face = faces[i];
      const auto [a, b, c] = triangles_.triangle(triangles_.faces[face]).corners;
      const std::array edges = {b - a, c - b, a - c};
      const Vec3 area = cross(edges[2], edges[0]);
      const double size = std::max(length(area), std::numeric_limits<double>::min());
      const Rgb normal = to_rgb(area * (1 / size));
      for (int corner = 0; corner < 3; ++corner) {
        const std::uint32_t slot = slot_at(face, corner);
        if (slot == kBucketSize) continue;
        const double angle = rough_atan2(size, -dot(edges[corner], edges[(corner + 2) % 3]));
        wedges[ends[slot]++] = {
            {normal.r, normal.g, normal.b}, static_cast<float>(angle), face, corner};
      }
    }
    for (std::size_t slot = 0, first = 0; slot < kBucketSize; first = ends[slot++]) {
      if (ends[slot] > first) average({&wedges[first], ends[slot] - first});
    }
  }

  bool share_group(const Wedge& a, const Wedge& b) const {
    return groups_.empty() || groups_[a.face] == groups_[b.face];
  }

  // Gives each of one vertex's wedges its normal.
  void average(std::span<const Wedge> wedges) const {
    // Normals that are all within half the crease angle of one have no crease between them.
    const bool has_crease = !std::ranges::all_of(wedges, [&](const Wedge& wedge) {
      return dot(wedge.normal(), wedges[0].normal()) > min_half_cosine_ &&
             share_group(wedge, wedges[0]);
    });
    const std::size_t stride = (wedges.size() - 1) / kMaxNeighbours + 1;
    for (std::size_t first = 0; first < stride; ++first) {
      PackedNormal normal;
      for (std::size_t own = first; own < wedges.size(); own += stride) {
        if (has_crease || own == first) {
          Vec3 sum;
          for (std::size_t other = first; other < wedges.size(); other += stride) {
            if (other == own || (dot(wedges[own].normal(), wedges[other].normal()) > min_cosine_ &&
                                 share_group(wedges[own], wedges[other])))
              sum = sum + wedges[other].normal() * wedges[other].angle;
          }
          normal = PackedNormal::of(sum);
        }
        set_.normals[wedges[own].face][wedges[own].corner] = normal;
      }
    }
  }

  void sanitize(std::size_t face) const {
    CornerNormals& packed = set_.normals[face];
    std::array normals = {packed[0].direction(), packed[1].direction(), packed[2].direction()};
    const Vec3 area = triangles_.triangle(triangles_.faces[face]).area_vector();
    const auto is_in_front = [&](Vec3 normal) { return dot(normal, area) > 0; };
    // Only past a right angle can they be on different sides, where their lengths would count.
    if (min_cosine_ < 0 && !std::ranges::all_of(normals, is_in_front)) {
      for (Vec3& normal : normals) normal = normal == Vec3{} ? normal : unit(normal);
    }
    set_.facings[face] = sanitize_normals(area, normals, packed);
  }

  const IndexedTriangles& triangles_;
  int threads_;
  NormalSet& set_;
  double min_cosine_;
  double min_half_cosine_;
  std::size_t chunks_ =
      std::min<std::size_t>(triangles_.faces.size() / kMeshGrain, 8 * std::size_t(threads_)) + 1;
  UninitializedVector<std::uint32_t> groups_;
  // These are the points' vertex numbers.
  UninitializedVector<std::uint32_t> vertices_;
  UninitializedVector<std::uint32_t> bucket_faces_;
  std::vector<std::size_t> bucket_starts_;
};

}  // namespace

void smooth_normals(const IndexedTriangles& triangles, double crease_degrees,
                    SmoothingGroups groups, int threads, NormalSet& set) {
  const std::size_t count = triangles.faces.size();
  if (set.normals.empty()) {
    set.normals.resize(count);
    set.facings =
        parallel_array<Facing>(threads, count, [](std::size_t) { return Facing::kNoNormals; });
  }
  if (parallel_any(threads, count,
                   [&](std::size_t face) { return set.facings[face] == Facing::kNoNormals; }))
    Smoother(triangles, crease_degrees, std::move(groups), threads, set).run();
}

}  // namespace mpitrace
