#pragma once

#include <algorithm>
#include <vector>

#include "common/base/error.h"
#include "common/base/parallel_for.h"
#include "worker/kernel/packed_shapes.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

class ShapePacker {
 public:
  ShapePacker(const Scene& scene, const Frame& frame, int threads)
      : scene_(scene), frame_(frame), threads_(threads) {}

  PackedShapes pack(bool with_hulls) && {
    lay_out();
    packed_.items.reserve(packed_.refs.size());
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind, [&]<class Shape>(Shape) { pack_all<Shape>(kind, with_hulls); });
    }
    packed_.geometry.rows = std::move(rows_);
    packed_.geometry.unbounded = std::move(unbounded_);
    return std::move(packed_);
  }

 private:
  static constexpr std::size_t kGrain = 16384;

  // Gives each shape its kind and its place among the rows.
  void lay_out() {
    std::vector<Ref>& refs = packed_.refs;
    refs.resize(scene_.paints.size());
    std::array<std::size_t, kLastKind + 1> rows_of_kind{};
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind, [&]<class Shape>(Shape) {
        const auto& sources = scene_.all<typename Shape::Source>();
        rows_of_kind[kind] = std::tuple_size_v<decltype(Shape::pack(sources[0], frame_))>;
        parallel_for(threads_, sources.size(), kGrain, [&](std::size_t i) {
          Ref& ref = refs[sources[i].id];
          if (ref == 0 && Shape::takes(sources[i], frame_)) ref = kind;
        });
      });
    }
    std::size_t used = 0;
    for (Ref& ref : refs) {
      const std::size_t first = used - kPaintRow;
      used = first + rows_of_kind[ref];
      ref |= static_cast<Ref>(first << kKindBits);
    }
    if (used > kNothing >> kKindBits) throw InputError("the scene's shapes take more than 4 GiB");
    rows_.resize(used);
  }

  template <class Shape>
  void pack_all(Ref kind, bool with_hulls) {
    const auto& sources = scene_.all<typename Shape::Source>();
    std::vector<std::uint32_t> taken;
    for (std::uint32_t i = 0; i < sources.size(); ++i) {
      const Ref ref = packed_.refs[sources[i].id];
      if ((ref & kKindMask) != kind) continue;
      taken.push_back(i);
      if (!Shape::kBounded) unbounded_.push_back(ref);
      if constexpr (Shape::kBounded) {
        if (with_hulls) packed_.hulls.emplace_back(Shape::hull(sources[i]), frame_, ref);
      }
    }
    const std::size_t first_item = packed_.items.size();
    if (Shape::kBounded && !taken.empty()) {
      packed_.items.resize(first_item + taken.size());
      packed_.geometry.bounded_kinds |= 1U << kind;
    }

    parallel_for(threads_, taken.size(), kGrain, [&](std::size_t i) {
      const auto& source = sources[taken[i]];
      const Ref ref = packed_.refs[source.id];
      const Paint& paint = scene_.paints[source.id];
      Row* record = &rows_[ref >> kKindBits];
      record[kPaintRow] = make_row(paint.colour, std::bit_cast<float>(paint.material));
      std::ranges::copy(Shape::pack(source, frame_), record);
      if constexpr (Shape::kBounded) {
        packed_.items[first_item + i] = BvhItem(frame_.box(bounds(source)), ref);
      }
    });
  }

  const Scene& scene_;
  const Frame& frame_;
  int threads_;
  Bulk<Row> rows_;
  std::vector<Ref> unbounded_;
  PackedShapes packed_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
