#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/base/error.h"
#include "common/base/parallel_for.h"
#include "common/scene/scene.h"
#include "worker/kernel/bvh.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// A node's children are tested together, one in each lane.
inline constexpr int kNodeWidth = std::max(kLanes, 4);

// The row before each shape's record: its colour, and the bits of its material's number.
inline constexpr int kPaintRow = -1;

// The scene's shapes as the kernel wants them.
class Geometry {
 public:
  Geometry(const Scene& scene, const Frame& frame, int threads) {
    const std::vector<Ref> refs = lay_out(scene, frame);
    items_.reserve(refs.size());
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind,
                 [&]<class Shape>(Shape) { pack_all<Shape>(kind, scene, frame, refs, threads); });
    }
  }

  // One of these two may be called, once. The items are the bounded shapes' boxes.
  std::vector<BvhItem> take_items() { return std::move(items_); }
  void build_bvh(int threads) { bvh_ = Bvh(take_items(), kNodeWidth, threads); }

  const Row* rows() const { return rows_.data(); }
  const Bvh& bvh() const { return bvh_; }
  const std::vector<Ref>& unbounded() const { return unbounded_; }

  // Bit k is set if the BVH holds a shape of kind k.
  unsigned bounded_kinds() const { return bounded_kinds_; }

 private:
  // Gives each shape, by id, its kind and its place among the rows.
  std::vector<Ref> lay_out(const Scene& scene, const Frame& frame) {
    std::vector<Ref> refs(scene.paints.size());
    std::array<std::size_t, kLastKind + 1> rows_of_kind{};
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind, [&]<class Shape>(Shape) {
        for (const auto& source : scene.all<typename Shape::Source>()) {
          rows_of_kind[kind] = std::tuple_size_v<decltype(Shape::pack(source, frame))>;
          if (Shape::takes(source, frame)) refs[source.id] = kind;
        }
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
    return refs;
  }

  template <class Shape>
  void pack_all(Ref kind, const Scene& scene, const Frame& frame, const std::vector<Ref>& refs,
                int threads) {
    const auto& sources = scene.all<typename Shape::Source>();
    std::vector<std::uint32_t> taken;
    for (std::uint32_t i = 0; i < sources.size(); ++i) {
      if ((refs[sources[i].id] & kKindMask) == kind) taken.push_back(i);
    }
    const std::size_t first_item = items_.size();
    const std::size_t first_unbounded = unbounded_.size();
    if constexpr (Shape::kBounded) {
      items_.resize(first_item + taken.size());
      if (!taken.empty()) bounded_kinds_ |= 1U << kind;
    } else {
      unbounded_.resize(first_unbounded + taken.size());
    }

    constexpr std::size_t kGrain = 16384;
    parallel_for(threads, taken.size(), kGrain, [&](std::size_t i) {
      const auto& source = sources[taken[i]];
      const Ref ref = refs[source.id];
      const Paint& paint = scene.paints[source.id];
      Row* record = &rows_[ref >> kKindBits];
      record[kPaintRow] = make_row(paint.colour, std::bit_cast<float>(paint.material));
      std::ranges::copy(Shape::pack(source, frame), record);
      if constexpr (Shape::kBounded) {
        items_[first_item + i] = BvhItem(frame.box(bounds(source)), ref);
      } else {
        unbounded_[first_unbounded + i] = ref;
      }
    });
  }

  std::vector<Row> rows_;
  std::vector<BvhItem> items_;
  std::vector<Ref> unbounded_;
  unsigned bounded_kinds_ = 0;
  Bvh bvh_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
