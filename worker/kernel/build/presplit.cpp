#include "worker/kernel/build/presplit.h"

#include <algorithm>

#include "worker/kernel/build/partition.h"

namespace mpitrace {
namespace {

constexpr int kMaxSplitDepth = 10;
// A split must save these fractions of the area of the box around most shapes, and of the split
// box's own area. The first is the share of the rays that then miss the shape's boxes.
constexpr float kMinGain = 4e-5F;
constexpr double kMinOwnGain = 0.2;

double half_area(const Box& box) {
  const Vec3 size = box.size();
  return size.x * (size.y + size.z) + size.y * size.z;
}

// Returns the area of a box that leaves out a few shapes on each side, such as a wide floor.
float half_area_around_most(std::span<const PrimRef> prims) {
  constexpr std::size_t kSamples = 512;
  FloatBox most;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<float> lows;
    std::vector<float> highs;
    for (std::size_t i = 0; i < prims.size(); i += prims.size() / kSamples + 1) {
      lows.push_back(prims[i].box().low[axis]);
      highs.push_back(-prims[i].box().high[axis]);
    }
    const std::ptrdiff_t few = std::ssize(lows) / 32;
    std::nth_element(lows.begin(), lows.begin() + few, lows.end());
    std::nth_element(highs.begin(), highs.begin() + few, highs.end());
    most.low[axis] = lows[few];
    most.high[axis] = -highs[few];
  }
  return most.half_area();
}

struct Splitter {
  // `box` holds the part of the shape that is in `hull`.
  void split(const Box& box, const Hull& hull, int levels) const {
    const double area = half_area(box);
    if (levels == 0 || hull.corners.size() < 2 || area < 2 * min_gain) return keep(box);
    const Box whole = hull.box();
    const Vec3 size = whole.size();
    const Vec3 axis = size.x == max_abs(size)   ? Vec3{1, 0, 0}
                      : size.y == max_abs(size) ? Vec3{0, 1, 0}
                                                : Vec3{0, 0, 1};
    const Hull upper = hull.cut(axis, dot(axis, whole.centre()));
    const Hull lower = hull.cut(-axis, -dot(axis, whole.centre()));
    if (upper.corners.empty() || lower.corners.empty()) return keep(box);
    const auto within = [&](const Box& part) {
      return Box{max(part.low, box.low), min(part.high, box.high)};
    };
    const Box upper_box = within(upper.box());
    const Box lower_box = within(lower.box());
    const double gain = area - half_area(upper_box) - half_area(lower_box);
    if (!(gain > std::max(min_gain, area * kMinOwnGain))) return keep(box);
    split(upper_box, upper, levels - 1);
    split(lower_box, lower, levels - 1);
  }

  // A part near the origin needs the whole shape's padding, since its test has the same errors.
  void keep(const Box& box) const {
    const Vec3 margin{padding, padding, padding};
    parts->emplace_back(Box{box.low - margin, box.high + margin}, shape);
  }

  Ref shape;
  double min_gain;
  double padding;
  UninitializedVector<PrimRef>* parts;
};

}  // namespace

std::size_t presplit_budget(std::size_t prims, std::size_t splittable) {
  return std::min(splittable << kMaxSplitDepth, (std::size_t{1} << 20U) + prims / 32);
}

bool presplit(UninitializedVector<PrimRef>& prims, std::size_t spheres,
              const std::function<Hull(Ref)>& hull_of, int threads) {
  const std::span<PrimRef> splittable = std::span(prims).subspan(spheres);
  if (splittable.empty()) return false;
  double min_gain = kMinGain * half_area_around_most(prims);
  // A thin rod with the area A ends in up to sqrt(2 A / min_gain) parts, and other shapes in fewer.
  const double root_sum = sum_over(splittable, threads, [&](const PrimRef& prim) {
    return prim.half_area() < 2 * min_gain ? 0 : std::sqrt(2.0 * prim.half_area());
  });
  if (root_sum == 0) return false;
  const double root_of_gain =
      root_sum / static_cast<double>(presplit_budget(prims.size(), splittable.size()));
  min_gain = std::max(min_gain, root_of_gain * root_of_gain);

  constexpr std::size_t kPrimsPerTask = 256;
  std::vector<UninitializedVector<PrimRef>> added((splittable.size() - 1) / kPrimsPerTask + 1);
  parallel_for(threads, added.size(), 1, [&](std::size_t task) {
    const std::span<PrimRef> rest = splittable.subspan(task * kPrimsPerTask);
    for (PrimRef& prim : rest.first(std::min(kPrimsPerTask, rest.size()))) {
      if (prim.half_area() < 2 * min_gain) continue;
      const Box box = prim.box().in_doubles();
      const double padding = kBoxPadding * std::max(max_abs(box.low), max_abs(box.high));
      Splitter{prim.ref(), min_gain, padding, &added[task]}.split(box, hull_of(prim.ref()),
                                                                  kMaxSplitDepth);
      prim = added[task].back();
      added[task].pop_back();
    }
  });
  const std::size_t whole = prims.size();
  for (UninitializedVector<PrimRef>& parts : added) {
    prims.insert(prims.end(), parts.begin(), parts.end());
    parts = UninitializedVector<PrimRef>();
  }
  return prims.size() > whole;
}

}  // namespace mpitrace
