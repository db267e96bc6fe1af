#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "worker/kernel/build/split_blocks.h"
#include "worker/kernel/build/viewpoints.h"

// The two tests for shapes that need a kernel space other than the main one, at `origin`.
namespace mpitrace {

inline double size_of(const Box& box) { return max_abs(box.size()); }

// Collects the cells that hold shapes which are too small for their distance from the origin. A
// shape's grid is about as fine as it needs.
class RemoteCells {
 public:
  // This is the logarithm of a cell's side, and its three indices.
  using Cell = std::array<double, 4>;
  struct FirstShape {
    ShapeId id;
    Vec3 centre;
  };

  RemoteCells(Vec3 origin, double typical_size) : origin_(origin), typical_size_(typical_size) {}

  // Returns an empty collection with a laxer test.
  RemoteCells coarser() const {
    RemoteCells other(origin_, typical_size_);
    other.max_distance_to_detail_ = 16 * max_distance_to_detail_;
    return other;
  }

  // Returns nothing for a shape that belongs in the main space.
  std::optional<Cell> cell_of(const Box& box, ShapeClass shape_class) const {
    const double reach = detail_of(size_of(box), shape_class) * max_distance_to_detail_;
    const Vec3 at = box.centre() - origin_;
    if (max_abs(at) <= reach || reach == 0) return std::nullopt;
    const int level = std::ilogb(reach) & ~1;
    const auto index = [&](double value) { return std::round(std::ldexp(value, -level)); };
    return Cell{1.0 * level, index(at.x), index(at.y), index(at.z)};
  }

  // Returns whether the shape is remote.
  bool add(const ShapePlace& shape) {
    const std::optional<Cell> cell = cell_of(shape.box, shape.shape_class);
    if (cell) add(*cell, {shape.id, shape.box.centre()});
    return cell.has_value();
  }

  void add(const RemoteCells& other) {
    for (const auto& [cell, first] : other.cells) add(cell, first);
  }

  bool are_too_many() const { return cells.size() >= kMaxCells; }

  std::map<Cell, FirstShape> cells;

 private:
  static constexpr std::size_t kMaxCells = 512;

  // Returns the length that must stay sharp. A small polygon is most likely part of a larger
  // surface, and a large shape may well show the shadows of typical ones. A model is one shape
  // here.
  double detail_of(double size, ShapeClass shape_class) const {
    const double finest = size / 64;
    if (shape_class == ShapeClass::kModel) return finest;
    return std::max(
        finest, shape_class == ShapeClass::kFlat ? typical_size_ : std::min(size, typical_size_));
  }

  void add(const Cell& cell, const FirstShape& shape) {
    if (are_too_many()) return;
    FirstShape& first = cells.try_emplace(cell, shape).first->second;
    if (shape.id < first.id) first = shape;
  }

  Vec3 origin_;
  double typical_size_;
  // At this ratio, rounding is a thousandth of the detail, and new rays start a sixtieth clear.
  double max_distance_to_detail_ = 0x1p14;
};

// Collects the viewpoints that are far from the origin, but very near a small shape or all but
// touching any. From there,
// the main space's rounding would be as large as a pixel.
class CloseUps {
 public:
  CloseUps(Vec3 origin, const Viewpoints& viewpoints)
      : origin_(origin), viewpoints_(&viewpoints), is_close_up_(viewpoints.all().size()) {}

  void add(const Box& box) {
    constexpr double kVeryNear = 0x1p-10;
    constexpr double kAllButTouching = 0x1p-18;
    const double margin = 2 * kVeryNear * max_abs(box.centre() - origin_);
    for (const Vec3& eye : viewpoints_->near(box, margin)) {
      const double gap = distance_to(box, eye);
      const double far = max_abs(eye - origin_);
      if (std::max(gap, size_of(box)) < kVeryNear * far || (gap > 0 && gap < kAllButTouching * far))
        is_close_up_[index_of(eye)] = true;
    }
  }

  void add(const CloseUps& other) {
    for (std::size_t i = 0; i < is_close_up_.size(); ++i)
      is_close_up_[i] = is_close_up_[i] || other.has(i);
  }

  // `index` is into Viewpoints::all().
  bool has(std::size_t index) const { return is_close_up_[index]; }

  // Returns the index of the close-up whose space a shape belongs in, if any. That is its nearest
  // viewpoint, if it is much nearer than the origin.
  std::optional<std::size_t> owner_of(const Box& box) const {
    constexpr double kNear = 1.0 / 16;
    const auto distance = [&](Vec3 eye) { return distance_to(box, eye); };
    const std::span<const Vec3> candidates =
        viewpoints_->near(box, 2 * kNear * (max_abs(box.centre() - origin_) + size_of(box)));
    const auto nearest = std::ranges::min_element(candidates, {}, distance);
    if (nearest == candidates.end() || !has(index_of(*nearest)) ||
        distance(*nearest) >= kNear * max_abs(*nearest - origin_))
      return std::nullopt;
    return index_of(*nearest);
  }

 private:
  std::size_t index_of(const Vec3& eye) const { return &eye - viewpoints_->all().data(); }

  Vec3 origin_;
  const Viewpoints* viewpoints_;
  std::vector<bool> is_close_up_;
};

}  // namespace mpitrace
