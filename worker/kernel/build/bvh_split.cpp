#include "worker/kernel/build/bvh_split.h"

#include <algorithm>
#include <array>
#include <boost/container/static_vector.hpp>

#include "worker/kernel/build/partition.h"

namespace mpitrace {
namespace {

constexpr int kMaxBins = 16;

// A sample of this size finds about as good a split as all the primitives would.
constexpr std::size_t kMaxSamples = 512;

std::size_t sample_stride(std::span<const PrimRef> prims) {
  return (prims.size() / kMaxSamples) | 1U;
}

FloatBox sampled_centres(std::span<const PrimRef> prims, std::size_t stride) {
  FloatBox centres;
  for (std::size_t i = 0; i < prims.size(); i += stride)
    centres.add({prims[i].centre(), prims[i].centre()});
  return centres;
}

struct Bin {
  FloatBox box;
  int count = 0;

  void add(const Bin& other) {
    box.add(other.box);
    count += other.count;
  }
};

using Bins = boost::container::static_vector<Bin, kMaxBins>;

struct Split {
  float cost = std::numeric_limits<float>::infinity();
  int axis = -1;
  // This is the first bin on the far side of the split.
  int bin = 0;
  float near_area = 0;
  float far_area = 0;
};

void consider_splits(const Bins& bins, int count, int axis, Split& best) {
  // If the centres differ at all along the axis, its first and last bins are occupied.
  if (bins[count - 1].count == 0) return;
  std::array<float, kMaxBins> far_areas;
  Bin far;
  for (int bin = count - 1; bin > 0; --bin) {
    far.add(bins[bin]);
    far_areas[bin] = far.box.half_area();
  }
  const int total = far.count + bins[0].count;
  Bin near;
  for (int bin = 1; bin < count; ++bin) {
    near.add(bins[bin - 1]);
    const float near_area = near.box.half_area();
    const float cost = near_area * static_cast<float>(near.count) +
                       far_areas[bin] * static_cast<float>(total - near.count);
    if (cost < best.cost) best = {cost, axis, bin, near_area, far_areas[bin]};
  }
}

}  // namespace

PrimRange PrimRange::of(std::span<PrimRef> prims) {
  FloatBox box;
  for (std::size_t i = 0, stride = sample_stride(prims); i < prims.size(); i += stride)
    box.add(prims[i].box());
  return {box.half_area(), prims};
}

std::pair<PrimRange, PrimRange> split_at_median(std::span<PrimRef> prims) {
  const FloatBox centres = sampled_centres(prims, sample_stride(prims));
  const BoxCorner size = centres.high - centres.low;
  const int axis = std::max({0, 1, 2}, [&](int a, int b) { return size[a] < size[b]; });
  const std::size_t half = prims.size() / 2;
  std::ranges::nth_element(prims, prims.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const PrimRef& prim) { return prim.centre()[axis]; });
  return {PrimRange::of(prims.first(half)), PrimRange::of(prims.subspan(half))};
}

std::pair<PrimRange, PrimRange> split_by_sah(std::span<PrimRef> prims, std::size_t all_prims,
                                             int threads) {
  // Where millions of shapes make the build outlast the trace, short ranges are sampled too, down
  // to 2.5 sqrt(n) of n. That halves the binning, and slows the trace by a few percent.
  const float haste = std::min(static_cast<float>(all_prims) / 4e6F, 1.0F);
  const auto hasty_stride =
      static_cast<std::size_t>(haste * std::sqrt(static_cast<float>(prims.size())) / 2.5F);
  const std::size_t stride = std::max(sample_stride(prims), hasty_stride);
  const int bin_count = static_cast<int>(std::min<std::size_t>(kMaxBins, 4 + prims.size() / 8));
  // The bins divide the sampled centres' bounds equally. The factor just under 1 keeps the highest
  // centre inside the last bin.
  const FloatBox centres = sampled_centres(prims, stride);
  const BoxCorner size = centres.high - centres.low;
  const BoxCorner scale =
      size > 1e-30F ? (static_cast<float>(bin_count) * 0.9999F) / size : BoxCorner{};

  std::array bins = {Bins(bin_count), Bins(bin_count), Bins(bin_count)};
  for (std::size_t i = 0; i < prims.size(); i += stride) {
    const auto index =
        __builtin_convertvector((prims[i].centre() - centres.low) * scale, CornerBits);
    const FloatBox box = prims[i].box();
    for (int axis = 0; axis < 3; ++axis) bins[axis][index[axis]].add({box, 1});
  }
  Split cut;
  for (int axis = 0; axis < 3; ++axis) consider_splits(bins[axis], bin_count, axis, cut);
  if (cut.axis < 0) return split_at_median(prims);

  const std::size_t near =
      partition(prims, threads,
                [axis = cut.axis, low = centres.low[cut.axis], factor = scale[cut.axis],
                 boundary = static_cast<float>(cut.bin)](const PrimRef& prim) {
                  return (prim.centre(axis) - low) * factor < boundary;
                });
  return {{cut.near_area, prims.first(near)}, {cut.far_area, prims.subspan(near)}};
}

}  // namespace mpitrace
