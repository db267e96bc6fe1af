#include "worker/kernel/bvh.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <deque>

#include "common/base/parallel_for.h"

namespace mpitrace {
namespace {

constexpr int kMaxWidth = 16;
// Halving alone gets from here to single shapes within Bvh::kMaxDepth.
constexpr int kMaxHeuristicDepth = 32;

using Ranges = boost::container::static_vector<ItemRange, kMaxWidth>;

// A node before it is written. Items of its range that are in no subtree are its own children.
struct Draft {
  ItemRange range;
  std::uint32_t first_subtree = 0;
  std::uint32_t subtrees = 0;
};

// Takes out the items that fill much of the range's box, such as a floor. Sorting by centres cannot
// isolate one, and it would swell every box on the way down to it.
std::size_t set_aside_large_items(ItemRange& range, std::size_t most) {
  const float large = range.box.half_area() / 4;
  const auto is_small = [&](const BvhItem& item) { return item.box().half_area() < large; };
  const std::size_t count = range.items.size() - std::ranges::count_if(range.items, is_small);
  if (count == 0 || count > most) return 0;
  std::partition(range.items.begin(), range.items.end(), is_small);
  range = enclose(range.items.first(range.items.size() - count));
  return count;
}

// Returns the ranges that become nodes below this one, in the items' order.
Ranges choose_subtrees(ItemRange range, std::size_t width, bool by_area) {
  if (range.items.size() <= width) return {};
  std::size_t free = width - 1;
  if (by_area) free -= set_aside_large_items(range, width / 2);

  Ranges parts{range};
  const auto urgency = [&](const ItemRange& part) {
    if (part.items.size() <= width) return -1.0F;
    return by_area ? part.box.half_area() : static_cast<float>(part.items.size());
  };
  for (; free > 0; --free) {
    const auto next = std::ranges::max_element(parts, {}, urgency);
    if (next->items.size() <= width) break;
    const auto [near, far] = by_area ? split_by_area(*next) : split_in_half(*next);
    *next = far;
    parts.insert(next, near);
  }

  // Spare places go to the items of the smallest parts, which then need no node.
  while (!parts.empty()) {
    const auto smallest = std::ranges::min_element(
        parts, {}, [](const ItemRange& part) { return part.items.size(); });
    if (smallest->items.size() - 1 > free) break;
    free -= smallest->items.size() - 1;
    parts.erase(smallest);
  }
  return parts;
}

// Appends the level below drafts[first...].
void draft_next_level(std::deque<Draft>& drafts, std::size_t first, int width, bool by_area,
                      int threads) {
  constexpr std::size_t kBatch = 4096;
  constexpr std::size_t kItemsWorthAThread = 8192;
  const std::size_t end = drafts.size();
  std::vector<Ranges> below(std::min(kBatch, end - first));
  for (; first < end; first += kBatch) {
    const std::size_t count = std::min(kBatch, end - first);
    std::size_t items = 0;
    for (std::size_t i = 0; i < count; ++i) items += drafts[first + i].range.items.size();
    parallel_for(threads, count, 1 + kItemsWorthAThread * count / items, [&](std::size_t i) {
      below[i] = choose_subtrees(drafts[first + i].range, width, by_area);
    });
    for (std::size_t i = 0; i < count; ++i) {
      drafts[first + i].first_subtree = drafts.size();
      drafts[first + i].subtrees = below[i].size();
      for (const ItemRange& range : below[i]) drafts.push_back({range});
    }
  }
}

void write_node(const std::deque<Draft>& drafts, const Draft& draft, std::size_t width,
                float* node) {
  std::size_t child = 0;
  const auto write_child = [&](const FloatBox& box, Ref ref) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      node[2 * axis * width + child] = box.low[axis];
      node[(2 * axis + 1) * width + child] = box.high[axis];
    }
    node[Bvh::kBoxPlanes * width + child++] = std::bit_cast<float>(ref);
  };
  const BvhItem* item = draft.range.items.data();
  const auto write_items_before = [&](const BvhItem* end) {
    for (; item != end; ++item) write_child(item->box(), item->ref());
  };
  for (Ref index = draft.first_subtree; index < draft.first_subtree + draft.subtrees; ++index) {
    const ItemRange& subtree = drafts[index].range;
    write_items_before(subtree.items.data());
    write_child(subtree.box, index << kKindBits | kNodeKind);
    item += subtree.items.size();
  }
  write_items_before(draft.range.items.data() + draft.range.items.size());
  while (child < width) write_child({}, kNothing);
}

}  // namespace

Bvh build_bvh(Bulk<BvhItem> items, int width, int threads) {
  if (items.empty()) return {};
  int depth = 0;
  std::deque<Draft> drafts{{enclose(items)}};
  for (std::size_t first = 0; first < drafts.size(); ++depth) {
    const std::size_t next_first = drafts.size();
    draft_next_level(drafts, first, width, depth < kMaxHeuristicDepth, threads);
    first = next_first;
  }

  const std::size_t node_size = static_cast<std::size_t>(width) * Bvh::kNodeArrays;
  Bulk<float> nodes(drafts.size() * node_size);
  constexpr std::size_t kGrain = 4096;
  parallel_for(threads, drafts.size(), kGrain,
               [&](std::size_t i) { write_node(drafts, drafts[i], width, &nodes[i * node_size]); });
  return {std::move(nodes), depth};
}

}  // namespace mpitrace
