#include "master/pack/kd_sort.h"

#include "common/scene/particles/packed_bricks.h"
#include "master/pack/splitters.h"

namespace mpitrace {
namespace {

struct SortItem {
  Position position;
  std::uint32_t row;
};

class KdSorter {
 public:
  KdSorter(const RowSpan& rows, std::uint32_t capacity) : rows_(rows), capacity_(capacity) {}

  void split_into_bricks(std::span<SortItem> items, std::vector<std::uint32_t>& sizes) const {
    constexpr std::size_t kLeaf = 16;
    const std::size_t bricks = bricks_for(items.size(), capacity_);
    if (bricks == 1) {
      sizes.push_back(items.size());
      return sort_brick(items);
    }
    const std::size_t first =
        (items.size() * (bricks / 2) + bricks * kLeaf - 1) / (bricks * kLeaf) * kLeaf;
    divide(items, first);
    split_into_bricks(items.first(first), sizes);
    split_into_bricks(items.subspan(first), sizes);
  }

 private:
  // This is a total order, in which only equal rows tie. Ties along the axis go by the next one,
  // which cuts a crystal's plane along a line.
  template <int kAxis>
  bool is_before(const SortItem& a, const SortItem& b) const {
    if (a.position[kAxis] != b.position[kAxis]) return a.position[kAxis] < b.position[kAxis];
    constexpr int kNext = (kAxis + 1) % 3;
    if (a.position[kNext] != b.position[kNext]) return a.position[kNext] < b.position[kNext];
    constexpr int kLast = (kAxis + 2) % 3;
    if (a.position[kLast] != b.position[kLast]) return a.position[kLast] < b.position[kLast];
    return std::lexicographical_compare(rows_[a.row], rows_[a.row + 1], rows_[b.row],
                                        rows_[b.row + 1]);
  }

  template <int kAxis>
  void divide_along(std::span<SortItem> items, std::size_t first) const {
    std::nth_element(
        items.begin(), items.begin() + first, items.end(),
        [this](const SortItem& a, const SortItem& b) { return is_before<kAxis>(a, b); });
  }

  // Moves the `first` least items along the widest axis to the front.
  void divide(std::span<SortItem> items, std::size_t first) const {
    const int axis = widest_axis(items, std::mem_fn(&SortItem::position));
    if (axis == 0) return divide_along<0>(items, first);
    axis == 1 ? divide_along<1>(items, first) : divide_along<2>(items, first);
  }

  void sort_brick(std::span<SortItem> items) const {
    constexpr std::size_t kSmallestLeaf = 4;
    if (items.size() <= kSmallestLeaf) {
      std::ranges::sort(
          items, [this](const SortItem& a, const SortItem& b) { return is_before<0>(a, b); });
      return;
    }
    const std::size_t first = kd_split(items.size());
    divide(items, first);
    sort_brick(items.first(first));
    sort_brick(items.subspan(first));
  }

  RowSpan rows_;
  std::uint32_t capacity_;
};

}  // namespace

// Small bricks follow a surface closely, so that rays reach few particles. They grow only so that
// the table, which every rank holds a tree over, stays small.
std::uint32_t brick_capacity(std::uint64_t particles) {
  constexpr std::uint64_t kLeast = 1024;
  constexpr std::uint64_t kManyBricks = 1U << 18U;
  return std::clamp<std::uint64_t>(std::bit_ceil(particles / kManyBricks), kLeast,
                                   kMaxBrickParticles);
}

std::vector<std::uint32_t> sort_into_bricks(std::span<Value> values, std::size_t width,
                                            std::uint32_t capacity) {
  std::vector<std::uint32_t> sizes;
  if (values.empty()) return sizes;
  const std::vector<Value> unsorted(values.begin(), values.end());
  const RowSpan rows{unsorted, width};
  std::vector<SortItem> items(rows.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) items[i] = {position_in(rows[i]), i};
  KdSorter(rows, capacity).split_into_bricks(items, sizes);
  for (std::size_t i = 0; i < items.size(); ++i) {
    for (std::size_t k = 0; k < width; ++k) values[i * width + k] = rows[items[i].row][k];
  }
  return sizes;
}

}  // namespace mpitrace
