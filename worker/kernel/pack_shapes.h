#pragma once

#include <algorithm>
#include <vector>

#include "common/base/error.h"
#include "common/base/parallel_for.h"
#include "common/scene/charts.h"
#include "worker/kernel/packed_shapes.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

class ShapePacker {
 public:
  ShapePacker(const Shapes& shapes, const KernelSpace& space, const PackPlan& plan)
      : shapes_(shapes), space_(space), plan_(plan) {}

  PackedShapes pack() && {
    lay_out();
    packed_.items.reserve(packed_.refs.size());
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind, [&]<class Shape>(Shape) { pack_all<Shape>(kind); });
    }
    for (const auto& [map, id] : shapes_.blends) put_map(map, record_of(id) + kPaintRow - kMapRows);
    for (const auto& [map, id] : shapes_.charts) {
      if (is_charted(id)) put_map(map, record_of(id) - rows_before(id));
    }
    packed_.geometry.rows = std::move(rows_);
    packed_.geometry.unbounded = std::move(unbounded_);
    return std::move(packed_);
  }

 private:
  static constexpr std::size_t kGrain = 16384;

  bool is_blended(ShapeId id) const { return !blended_.empty() && blended_[id]; }
  bool is_charted(ShapeId id) const {
    return !plan_.charted.empty() && plan_.charted[shapes_.paints[id].material];
  }
  int rows_before(ShapeId id) const {
    return -kPaintRow + (is_blended(id) ? kMapRows : 0) + (is_charted(id) ? kMapRows : 0);
  }
  Row* record_of(ShapeId id) { return &rows_[(packed_.refs[id] >> kKindBits) - plan_.first_row]; }
  void put_map(const Affine& from_scene, Row* rows) const {
    std::ranges::copy(map_rows(from_scene * space_.to_scene()), rows);
  }

  // Gives each shape its kind and its place among the rows.
  void lay_out() {
    std::vector<Ref>& refs = packed_.refs;
    refs.resize(shapes_.paints.size());
    std::array<std::size_t, kLastKind + 1> rows_of_kind{};
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind, [&]<class Shape>(Shape) {
        const auto& sources = shapes_.all<typename Shape::Source>();
        rows_of_kind[kind] = std::tuple_size_v<decltype(Shape::pack(sources[0], space_))>;
        parallel_for(plan_.threads, sources.size(), kGrain, [&](std::size_t i) {
          Ref& ref = refs[sources[i].id];
          if (ref == 0 && Shape::takes(sources[i], space_)) ref = kind;
        });
      });
    }
    if (!shapes_.blends.empty()) blended_.resize(refs.size());
    for (const ShapeMap& blend : shapes_.blends) blended_[blend.id] = true;
    std::size_t used = plan_.first_row;
    for (ShapeId id = 0; id < refs.size(); ++id) {
      Ref& ref = refs[id];
      const std::size_t first = used + rows_before(id);
      used = first + rows_of_kind[ref];
      ref |= static_cast<Ref>(first << kKindBits);
    }
    if (used > kNothing >> kKindBits) throw InputError("its shapes are beyond the limit of 4 GiB");
    rows_.resize(used - plan_.first_row);
  }

  template <class Shape>
  void pack_all(Ref kind) {
    const auto& sources = shapes_.all<typename Shape::Source>();
    std::vector<std::uint32_t> taken;
    for (std::uint32_t i = 0; i < sources.size(); ++i) {
      const Ref ref = packed_.refs[sources[i].id];
      if ((ref & kKindMask) != kind) continue;
      taken.push_back(i);
      if (!Shape::kBounded) unbounded_.push_back(ref);
      if constexpr (Shape::kBounded) {
        if (plan_.with_hulls) packed_.hulls.emplace_back(Shape::hull(sources[i]), space_, ref);
      }
    }
    const std::size_t first_item = packed_.items.size();
    if (Shape::kBounded && !taken.empty()) {
      packed_.items.resize(first_item + taken.size());
      packed_.geometry.bounded_kinds |= 1U << kind;
    }

    parallel_for(plan_.threads, taken.size(), kGrain, [&](std::size_t i) {
      const auto& source = sources[taken[i]];
      const Ref ref = packed_.refs[source.id];
      const Paint& paint = shapes_.paints[source.id];
      Row* record = record_of(source.id);
      std::uint32_t bits = paint.material | (is_blended(source.id) ? kBlendedBit : 0);
      if (is_charted(source.id)) {
        const Chart chart = chart_of(source);
        put_map(chart.map, record - rows_before(source.id));
        bits |= static_cast<std::uint32_t>(chart.wrap) << kWrapShift;
      }
      record[kPaintRow] = make_row(paint.colour, std::bit_cast<float>(bits));
      std::ranges::copy(Shape::pack(source, space_), record);
      if constexpr (Shape::kBounded) {
        packed_.items[first_item + i] = BvhItem(space_.box(bounds(source)), ref);
      }
    });
  }

  const Shapes& shapes_;
  const KernelSpace& space_;
  const PackPlan& plan_;
  std::vector<bool> blended_;
  Bulk<Row> rows_;
  std::vector<Ref> unbounded_;
  PackedShapes packed_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
