#include "worker/kernel/paging/brick_plan.h"

#include <boost/container/static_vector.hpp>

namespace mpitrace {

void BrickPlan::make(const RowSpan& rows, const ParticleStyle& style, float scale,
                     std::uint32_t appearance, int node_width) {
  const auto count = static_cast<std::uint32_t>(rows.size());
  width_ = node_width;
  particles_.resize(count);
  style.apply(rows, particles_.data());

  prims_.resize(count);
  shown_before_.resize(count + 1);
  std::uint32_t shown = 0;
  PrimRef* const prims = prims_.data();
  std::uint32_t* before = shown_before_.data();
  for (const Particle& particle : particles_) {
    *before++ = shown;
    prims[shown] = PrimRef(particle, scale, appearance);
    shown += particle.radius > 0 ? 1 : 0;
  }
  shown_before_[count] = shown;
  prims_.resize(shown);

  tree_.nodes = {node_of({0, count})};
  tree_.written_nodes = 0;
  add_children(0, {0, count});
}

NodePlan BrickPlan::node_of(RowRange range) const {
  return {shown_before_[range.first], shown_in(range), 0, 0,
          shown_in(range) > width_ ? NodePlan::Kind::kNode : NodePlan::Kind::kSphereLeaf};
}

void BrickPlan::add_children(std::size_t node, RowRange range) {
  if (tree_.nodes[node].kind != NodePlan::Kind::kNode) return;
  // The children have as many rows as a full subtree, so only the root may have few of them.
  std::uint32_t full = width_;
  while (full * width_ < range.end - range.first) full *= width_;

  boost::container::static_vector<RowRange, Bvh::kMaxWidth> parts;
  const auto split = [&](const auto& self, RowRange part) -> void {
    if (shown_in(part) == 0) return;
    if (part.end - part.first <= full || shown_in(part) <= width_) return parts.push_back(part);
    const std::uint32_t middle = part.first + kd_split(part.end - part.first);
    self(self, {part.first, middle});
    self(self, {middle, part.end});
  };
  split(split, range);

  const std::size_t first_child = tree_.nodes.size();
  tree_.nodes[node].first_child = first_child;
  tree_.nodes[node].child_nodes = parts.size();
  ++tree_.written_nodes;
  for (const RowRange part : parts) tree_.nodes.push_back(node_of(part));
  for (std::size_t i = 0; i < parts.size(); ++i) add_children(first_child + i, parts[i]);
}

}  // namespace mpitrace
