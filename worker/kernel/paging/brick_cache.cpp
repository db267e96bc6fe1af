#include "worker/kernel/paging/brick_cache.h"

#include <chrono>
#include <thread>

#include "common/scene/serialization.h"
#include "worker/kernel/build/build_bricks.h"
#include "worker/kernel/build/build_bvh.h"
#include "worker/kernel/build/write_record.h"

namespace mpitrace {
namespace {

// A field comes with room for a sphere's tag.
constexpr std::size_t kBytesPerField = sizeof(Vec4f) + sizeof(SphereTag);

std::uint32_t unit_fields(int node_width) { return Bvh::kNodeArrays * node_width / 4; }

std::uint64_t units_for(std::uint64_t fields, int node_width) {
  return (fields + unit_fields(node_width) - 1) / unit_fields(node_width);
}

void wait_for_other_threads() { std::this_thread::sleep_for(std::chrono::microseconds(20)); }

}  // namespace

// The sizes that follow from the file, in units.
struct BrickCache::Layout {
  Layout(const Brick& file, int node_width, int users)
      : unit_bytes(unit_fields(node_width) * kBytesPerField),
        top_fields(file.parts[kOpaque].bvh.nodes.size() / 4),
        ring_start(units_for(top_fields + 1 + std::uint64_t{kHitFields} * users, node_width)),
        other_bytes(file.packed_bricks.size() * sizeof(State)) {
    for (const PackedBrick& brick : file.packed_bricks) {
      const std::uint64_t units = BrickPlan::most_nodes(brick.particles, node_width) +
                                  units_for(brick.particles + Bvh::kMaxWidth, node_width);
      largest_brick = std::max(largest_brick, units);
      all_bricks += units;
    }
  }

  std::uint64_t bytes_with(std::uint64_t ring) const {
    return other_bytes + (ring_start + ring) * unit_bytes;
  }

  std::uint64_t unit_bytes;
  std::uint64_t top_fields;
  std::uint64_t ring_start;
  std::uint64_t other_bytes;
  std::uint64_t largest_brick = 0;
  std::uint64_t all_bricks = 0;
};

std::uint64_t BrickCache::least_bytes(const Brick& file, int node_width, int users) {
  const Layout layout(file, node_width, users);
  return layout.bytes_with(layout.largest_brick);
}

std::uint64_t BrickCache::most_bytes(const Brick& file, int node_width, int users) {
  const Layout layout(file, node_width, users);
  return layout.bytes_with(layout.all_bricks);
}

BrickCache::BrickCache(const Brick& file, int node_width, int users, std::uint64_t budget_bytes)
    : bricks_(file.packed_bricks),
      file_(deserialize_packed_file({file.packed_file.data(), file.packed_file.size()})),
      reader_(file_.path, file_.columns),
      scale_(static_cast<float>(file.space.scale)),
      node_width_(node_width),
      states_(bricks_.size()) {
  const Layout layout(file, node_width, users);
  next_unit_ = ring_start_ = layout.ring_start;
  ring_end_ = std::min({(budget_bytes - layout.other_bytes) / layout.unit_bytes,
                        layout.ring_start + layout.all_bricks,
                        units_for(kMaxBrickBytes / sizeof(Vec4f), node_width)});
  const std::size_t fields = std::size_t{ring_end_} * unit_fields(node_width);
  table_.resize(tag_fields_for(fields) + fields);
  records_ = &table_[tag_fields_for(fields)];

  const Bvh& top = file.parts[kOpaque].bvh;
  auto* const nodes = reinterpret_cast<float*>(records_);
  std::ranges::copy(top.nodes, nodes);
  for (std::size_t end = 0; end < top.nodes.size();) {
    end += std::size_t{Bvh::kNodeArrays} * node_width;
    for (float& child : std::span(nodes + end - node_width, node_width)) {
      if (const auto ref = std::bit_cast<Ref>(child); (ref & kKindMask) == kNodeKind)
        child = std::bit_cast<float>(ref | kPackedNodeKind);
    }
  }
  bvh_ = {
      SharedSpan<float>({nodes, top.nodes.size()}), top.depth + BrickPlan::kMaxDepth,
      1U << kPackedNodeKind | 1U << kPackedBrickKind | 1U << kSphereLeafKind | 1U << kSphereKind};
  appearance_ = layout.top_fields << kKindBits;
  records_[layout.top_fields] = pack_appearance({Rgb::grey(1)});
  for (int user = 0; user < users; ++user)
    free_hit_fields_.push_back(layout.top_fields + 1 + user * kHitFields);
}

std::optional<Ref> BrickCache::pin(std::uint32_t brick, bool may_wait, Scratch& scratch) {
  State& state = states_[brick];
  for (int pins = state.pins;; pins = state.pins) {
    if (pins >= 0 && state.pins.compare_exchange_weak(pins, pins + 1)) return state.root;
    if (pins == kAbsent && state.pins.compare_exchange_weak(pins, kLoading)) break;
    if (pins != kLoading) continue;
    if (!may_wait) return std::nullopt;
    wait_for_other_threads();
  }
  try {
    const std::optional<Ref> root = load(brick, may_wait, scratch);
    state.root = root.value_or(kNoRef);
    state.pins = root ? 1 : kAbsent;
    return root;
  } catch (...) {
    state.pins = kAbsent;
    throw;
  }
}

std::optional<Ref> BrickCache::load(std::uint32_t brick, bool may_wait, Scratch& scratch) {
  const auto start = std::chrono::steady_clock::now();
  const RowSpan rows = reader_.read(bricks_[brick], scratch.rows);
  BrickPlan& plan = scratch.plan;
  plan.make(rows, file_.style, scale_, appearance_, node_width_);
  BrickCounts counts{1, rows.values.size_bytes()};

  std::optional<Ref> root = kNoRef;
  if (!plan.prims().empty()) {
    const std::uint32_t nodes = plan.tree().written_nodes;
    const std::uint32_t units =
        nodes + units_for(plan.prims().size() + Bvh::kMaxWidth, node_width_);
    std::optional<std::uint32_t> first;
    while (!(first = allocate(brick, units)) && may_wait) wait_for_other_threads();
    root.reset();
    if (first) {
      SphereCursor spheres{records_, (*first + nodes) * unit_fields(node_width_)};
      root = write_tree(plan.tree(), plan.prims(), node_width_, reinterpret_cast<float*>(records_),
                        *first, spheres);
      spheres.write_padding();
      counts.built = 1;
      counts.built_bytes = units * unit_fields(node_width_) * kBytesPerField;
    }
  }
  counts.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const std::scoped_lock lock(mutex_);
  counts_ += counts;
  return root;
}

std::optional<std::uint32_t> BrickCache::allocate(std::uint32_t brick, std::uint32_t units) {
  const std::scoped_lock lock(mutex_);
  std::uint32_t first = next_unit_;
  for (bool has_wrapped = false;;) {
    if (first + units > ring_end_) {
      if (std::exchange(has_wrapped, true)) return std::nullopt;
      first = ring_start_;
    }
    const auto next = residents_.lower_bound(first);
    if (next == residents_.end() || next->first >= first + units) break;
    int unpinned = 0;
    if (states_[next->second.brick].pins.compare_exchange_strong(unpinned, kAbsent)) {
      residents_.erase(next);
      ++counts_.evicted;
    } else {
      first = next->second.end;
    }
  }
  next_unit_ = first + units;
  residents_[first] = {brick, next_unit_};
  return first;
}

std::uint32_t BrickCache::take_hit_fields() {
  const std::scoped_lock lock(mutex_);
  const std::uint32_t first = free_hit_fields_.at(free_hit_fields_.size() - 1);
  free_hit_fields_.pop_back();
  return first;
}

void BrickCache::give_back_hit_fields(std::uint32_t first) {
  const std::scoped_lock lock(mutex_);
  free_hit_fields_.push_back(first);
}

BrickCounts BrickCache::take_counts() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(counts_, {});
}

}  // namespace mpitrace
