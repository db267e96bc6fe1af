#include "worker/kernel/bvh_split.h"

#include <algorithm>
#include <array>

namespace mpitrace {
namespace {

using Indices = std::int32_t __attribute__((vector_size(16)));

constexpr int kMaxBins = 16;
// A sample of this size finds about as good a split as all the primitives would.
constexpr std::size_t kMaxSamples = 512;

// Returns twice the centre, which changes no comparison.
BoxCorner centre_of(const PrimRef& prim) { return prim.box().low + prim.box().high; }

// Maps a centre to its bin along each axis. The bins divide the sampled centres' bounds equally.
class BinMapping {
 public:
  BinMapping(std::span<const PrimRef> prims, std::size_t stride, int count) {
    FloatBox centres;
    for (std::size_t i = 0; i < prims.size(); i += stride) {
      const BoxCorner centre = centre_of(prims[i]);
      centres.add({centre, centre});
    }
    const BoxCorner size = centres.high - centres.low;
    low_ = centres.low;
    // The factor just under 1 keeps the highest centre inside the last bin.
    scale_ = size > 1e-30F ? (static_cast<float>(count) * 0.9999F) / size : BoxCorner{};
  }

  BoxCorner position(const PrimRef& prim) const { return (centre_of(prim) - low_) * scale_; }

 private:
  BoxCorner low_;
  BoxCorner scale_;
};

struct Bin {
  FloatBox box;
  int count = 0;

  void add(const Bin& other) {
    box.add(other.box);
    count += other.count;
  }

  float cost() const { return box.half_area() * static_cast<float>(count); }
};

using Bins = std::array<Bin, kMaxBins>;

struct Split {
  float cost = std::numeric_limits<float>::infinity();
  int axis = -1;
  // This is the first bin on the far side of the split.
  int bin = 0;
};

void consider_splits(const Bins& bins, int count, int axis, Split& best) {
  // If the centres differ at all along the axis, its first and last bins are occupied.
  if (bins[count - 1].count == 0) return;
  std::array<float, kMaxBins> far_costs;
  Bin far;
  for (int bin = count - 1; bin > 0; --bin) {
    far.add(bins[bin]);
    far_costs[bin] = far.cost();
  }
  Bin near;
  for (int bin = 1; bin < count; ++bin) {
    near.add(bins[bin - 1]);
    const float cost = near.cost() + far_costs[bin];
    if (cost < best.cost) best = {cost, axis, bin};
  }
}

// Moves the primitives that satisfy `is_near` to the front, without a branch that depends on them.
template <class IsNear>
std::pair<PrimRange, PrimRange> partition(std::span<PrimRef> prims, const IsNear& is_near) {
  std::size_t near = 0;
  for (PrimRef& slot : prims) {
    const PrimRef prim = slot;
    slot = prims[near];
    prims[near] = prim;
    near += is_near(prim) ? 1 : 0;
  }
  return {enclose(prims.first(near)), enclose(prims.subspan(near))};
}

}  // namespace

PrimRef::PrimRef(const Box& box, Ref ref) {
  // Boxes are clamped to this coordinate, beyond which areas overflow. No ray is meaningful so far
  // out.
  constexpr Vec3 kEdge{1e17, 1e17, 1e17};
  const Vec3 padding =
      Vec3{1, 1, 1} * (kBoxPadding * std::max(max_abs(box.low), max_abs(box.high)));
  const auto corner = [&](Vec3 point, Ref half) {
    return std::bit_cast<BoxCorner>(make_vec4f(min(kEdge, max(-kEdge, point)), half));
  };
  box_ = {corner(box.low - padding, ref >> 16U), corner(box.high + padding, ref & 0xffffU)};
}

PrimRange enclose(std::span<PrimRef> prims) {
  FloatBox box;
  for (const PrimRef& prim : prims) box.add(prim.box());
  return {box, prims};
}

std::pair<PrimRange, PrimRange> split_at_median(const PrimRange& range) {
  const BoxCorner size = range.box.high - range.box.low;
  const int axis = std::max({0, 1, 2}, [&](int a, int b) { return size[a] < size[b]; });
  const std::size_t half = range.prims.size() / 2;
  std::ranges::nth_element(range.prims, range.prims.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const PrimRef& prim) { return centre_of(prim)[axis]; });
  return {enclose(range.prims.first(half)), enclose(range.prims.subspan(half))};
}

std::pair<PrimRange, PrimRange> split_by_sah(const PrimRange& range) {
  const std::span<PrimRef> prims = range.prims;
  const std::size_t stride = (prims.size() / kMaxSamples) | 1U;
  const int bin_count = static_cast<int>(std::min<std::size_t>(kMaxBins, 4 + prims.size() / 8));
  const BinMapping mapping(prims, stride, bin_count);

  std::array<Bins, 3> bins;
  for (std::size_t i = 0; i < prims.size(); i += stride) {
    const auto index = __builtin_convertvector(mapping.position(prims[i]), Indices);
    for (int axis = 0; axis < 3; ++axis) bins[axis][index[axis]].add({prims[i].box(), 1});
  }
  Split cut;
  for (int axis = 0; axis < 3; ++axis) consider_splits(bins[axis], bin_count, axis, cut);
  if (cut.axis < 0) return split_at_median(range);

  const auto boundary = static_cast<float>(cut.bin);
  return partition(
      prims, [&](const PrimRef& prim) { return mapping.position(prim)[cut.axis] < boundary; });
}

}  // namespace mpitrace
