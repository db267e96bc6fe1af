#include "worker/kernel/bvh_split.h"

#include <algorithm>
#include <array>

namespace mpitrace {
namespace {

using Indices = std::int32_t __attribute__((vector_size(16)));

constexpr int kMaxBins = 16;
// A sample of this size finds as good a split as all the items would.
constexpr std::size_t kMaxSamples = 512;

// Doubled, which changes no comparison.
Corner centre_of(const BvhItem& item) { return item.box().low + item.box().high; }

// Equal slices of the sampled centres, along each axis.
class Slices {
 public:
  Slices(std::span<const BvhItem> items, std::size_t stride, int count) {
    FloatBox centres;
    for (std::size_t i = 0; i < items.size(); i += stride) {
      const Corner centre = centre_of(items[i]);
      centres.add({centre, centre});
    }
    const Corner size = centres.high - centres.low;
    low_ = centres.low;
    scale_ = size > 1e-30F ? (static_cast<float>(count) * 0.9999F) / size : Corner{};
  }

  Corner position(const BvhItem& item) const { return (centre_of(item) - low_) * scale_; }

 private:
  Corner low_;
  Corner scale_;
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

struct Cut {
  float cost = std::numeric_limits<float>::infinity();
  int axis = -1;
  // The first bin on the far side.
  int bin = 0;
};

void consider_cuts(const Bins& bins, int count, int axis, Cut& best) {
  // An axis with any spread has items in its first and last bins.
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

// Moves the items that satisfy `is_near` to the front, without a branch that depends on them.
template <class IsNear>
std::pair<ItemRange, ItemRange> partition(std::span<BvhItem> items, const IsNear& is_near) {
  std::size_t near = 0;
  for (BvhItem& slot : items) {
    const BvhItem item = slot;
    slot = items[near];
    items[near] = item;
    near += is_near(item) ? 1 : 0;
  }
  return {enclose(items.first(near)), enclose(items.subspan(near))};
}

}  // namespace

BvhItem::BvhItem(const Box& box, Ref ref) {
  // Beyond this, areas overflow. No ray is traced so far with any meaning.
  constexpr Vec3 kEdge{1e17, 1e17, 1e17};
  const Vec3 padding =
      Vec3{1, 1, 1} * (kBoxPadding * std::max(max_abs(box.low), max_abs(box.high)));
  const auto corner = [&](Vec3 point, Ref half) {
    return std::bit_cast<Corner>(make_row(min(kEdge, max(-kEdge, point)), half));
  };
  box_ = {corner(box.low - padding, ref >> 16U), corner(box.high + padding, ref & 0xffffU)};
}

ItemRange enclose(std::span<BvhItem> items) {
  FloatBox box;
  for (const BvhItem& item : items) box.add(item.box());
  return {box, items};
}

std::pair<ItemRange, ItemRange> split_in_half(const ItemRange& range) {
  const Corner size = range.box.high - range.box.low;
  const int axis = std::max({0, 1, 2}, [&](int a, int b) { return size[a] < size[b]; });
  const std::size_t half = range.items.size() / 2;
  std::ranges::nth_element(range.items, range.items.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const BvhItem& item) { return centre_of(item)[axis]; });
  return {enclose(range.items.first(half)), enclose(range.items.subspan(half))};
}

std::pair<ItemRange, ItemRange> split_by_area(const ItemRange& range) {
  const std::span<BvhItem> items = range.items;
  const std::size_t stride = (items.size() / kMaxSamples) | 1U;
  const int bin_count = static_cast<int>(std::min<std::size_t>(kMaxBins, 4 + items.size() / 8));
  const Slices slices(items, stride, bin_count);

  std::array<Bins, 3> bins;
  for (std::size_t i = 0; i < items.size(); i += stride) {
    const auto index = __builtin_convertvector(slices.position(items[i]), Indices);
    for (int axis = 0; axis < 3; ++axis) bins[axis][index[axis]].add({items[i].box(), 1});
  }
  Cut cut;
  for (int axis = 0; axis < 3; ++axis) consider_cuts(bins[axis], bin_count, axis, cut);
  if (cut.axis < 0) return split_in_half(range);

  const auto boundary = static_cast<float>(cut.bin);
  return partition(items,
                   [&](const BvhItem& item) { return slices.position(item)[cut.axis] < boundary; });
}

}  // namespace mpitrace
