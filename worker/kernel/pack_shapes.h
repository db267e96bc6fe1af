#pragma once

#include <algorithm>
#include <vector>

#include "common/base/error.h"
#include "common/base/parallel_for.h"
#include "common/scene/uv_mapping.h"
#include "worker/kernel/packed_shapes.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Converts a scene's or a mesh's shapes into a record table. geometry.h has a diagram of it.
class ShapePacker {
 public:
  ShapePacker(const Shapes& shapes, const KernelSpace& space, const PackOptions& options)
      : shapes_(shapes), space_(space), options_(options) {}

  PackedShapes pack() && {
    lay_out();
    packed_.prims.reserve(packed_.refs.size());
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind, [&]<class Shape>(Shape) { pack_all<Shape>(kind); });
    }
    for (const auto& [map, id] : shapes_.vertex_colours)
      put_map(map, record_of(id) + kAppearanceField - kAffineFields);
    // A shape's own UV map replaces the default that pack_all() wrote.
    for (const auto& [map, id] : shapes_.uv_maps) {
      if (needs_uv(id)) put_map(map, record_of(id) - fields_before(id));
    }
    for (std::size_t id = 0; id + 1 < shapes_.first_of.size(); ++id)
      packed_.refs[id] = packed_.refs[shapes_.first_of[id]];
    packed_.refs.resize(shapes_.first_of.size() - 1);
    packed_.geometry.records = std::move(records_);
    packed_.geometry.unbounded = std::move(unbounded_);
    return std::move(packed_);
  }

 private:
  static constexpr std::size_t kGrain = 16384;

  bool has_vertex_colours(ShapeId id) const {
    return !has_vertex_colours_.empty() && has_vertex_colours_[id];
  }
  bool needs_uv(ShapeId id) const {
    return !options_.needs_uv.empty() && options_.needs_uv[shapes_.appearances[id].material];
  }
  int fields_before(ShapeId id) const {
    return -kAppearanceField + (has_vertex_colours(id) ? kAffineFields : 0) +
           (needs_uv(id) ? kAffineFields : 0);
  }
  Vec4f* record_of(ShapeId id) {
    return &records_[(packed_.refs[id] >> kKindBits) - options_.first_field];
  }
  void put_map(const Affine& from_scene, Vec4f* fields) const {
    std::ranges::copy(pack_affine(from_scene * space_.to_scene()), fields);
  }

  // Gives each shape its Ref: its kind, and its index in the table.
  void lay_out() {
    std::vector<Ref>& refs = packed_.refs;
    refs.resize(shapes_.appearances.size());
    std::array<std::size_t, kLastKind + 1> fields_of_kind{};
    for (Ref kind = 1; kind <= kLastKind; ++kind) {
      visit_kind(kind, [&]<class Shape>(Shape) {
        const auto& sources = shapes_.all<typename Shape::Source>();
        fields_of_kind[kind] = std::tuple_size_v<decltype(Shape::pack(sources[0], space_))>;
        parallel_for(options_.threads, sources.size(), kGrain, [&](std::size_t i) {
          Ref& ref = refs[sources[i].id];
          if (ref == 0 && Shape::accepts(sources[i], space_)) ref = kind;
        });
      });
    }
    if (!shapes_.vertex_colours.empty()) has_vertex_colours_.resize(refs.size());
    for (const auto& attribute : shapes_.vertex_colours)
      has_vertex_colours_[attribute.id] = true;
    std::size_t used = options_.first_field;
    for (ShapeId id = 0; id < refs.size(); ++id) {
      Ref& ref = refs[id];
      const std::size_t first = used + fields_before(id);
      used = first + fields_of_kind[ref];
      ref |= static_cast<Ref>(first << kKindBits);
    }
    if (used > kNoRef >> kKindBits) throw InputError("its shapes are beyond the limit of 4 GiB");
    records_.resize(used - options_.first_field);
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
        if (options_.with_hulls) packed_.hulls.emplace_back(Shape::hull(sources[i]), space_, ref);
      }
    }
    const std::size_t first_prim = packed_.prims.size();
    if (Shape::kBounded && !taken.empty()) {
      packed_.prims.resize(first_prim + taken.size());
      packed_.geometry.bounded_kinds |= 1U << kind;
    }

    parallel_for(options_.threads, taken.size(), kGrain, [&](std::size_t i) {
      const auto& source = sources[taken[i]];
      const typename Shape::Source& shape = source;
      const Ref ref = packed_.refs[source.id];
      const Appearance& appearance = shapes_.appearances[source.id];
      Vec4f* record = record_of(source.id);
      std::uint32_t bits =
          appearance.material | (has_vertex_colours(source.id) ? kVertexColoursBit : 0);
      if (needs_uv(source.id)) {
        const UvMapping uv_mapping = uv_mapping_of(shape);
        put_map(uv_mapping.map, record - fields_before(source.id));
        bits |= static_cast<std::uint32_t>(uv_mapping.wrap) << kWrapShift;
      }
      record[kAppearanceField] = make_vec4f(appearance.colour, std::bit_cast<float>(bits));
      std::ranges::copy(Shape::pack(source, space_), record);
      if constexpr (Shape::kBounded) {
        packed_.prims[first_prim + i] = PrimRef(space_.box(bounds(shape)), ref);
      }
    });
  }

  const ListedShapes shapes_;
  const KernelSpace& space_;
  const PackOptions& options_;
  std::vector<bool> has_vertex_colours_;
  UninitializedVector<Vec4f> records_;
  std::vector<Ref> unbounded_;
  PackedShapes packed_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
