#pragma once

#include "worker/kernel/geometry.h"
#include "worker/kernel/item_buffer.h"
#include "worker/kernel/light_list_stream.h"
#include "worker/kernel/shapes/kinds.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Tests rays against the lists of an item or light buffer. Each thread needs its own.
class ItemBufferTraversal {
 public:
  explicit ItemBufferTraversal(const Geometry& geometry) : geometry_(geometry) {}

  // Returns the groups that the buffer could not finish. Their hits so far remain valid.
  template <Query kQuery>
  GroupSet run(const ItemBuffer& buffer, Tile<Rays>& tile, GroupSet groups) {
    GroupSet unfinished = 0;
    if constexpr (kQuery == Query::kClosestHit) {
      locate_from_eye(buffer, tile, groups);
    } else {
      unfinished = locate_toward_light(buffer, tile, groups);
    }
    groups &= ~unfinished;
    groups = kQuery == Query::kAnyHit ? drop_unoccluded(buffer, tile, groups)
                                      : drop_empty(buffer, groups);
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      if (!walk_lists<kQuery>(buffer, tile[group], group)) unfinished |= GroupSet{1} << group;
    }
    if constexpr (kQuery == Query::kAnyHit) unfinished |= stream_.run(geometry_, buffer, tile);
    return unfinished;
  }

 private:
  // Shadow rays go on in the LightListStream from the first cell that fewer than this many share,
  // unless it starts with a polygon. Those cost more to gather, and more often occlude the whole
  // group.
  static constexpr int kMinSharing = std::min(kLanes, 3);

  HWY_INLINE static bool is_polygon(Ref shape) {
    constexpr unsigned kKinds = 1U << kMeshTriangleKind | 1U << kind_of<PolygonShape<3>>() |
                                1U << kind_of<PolygonShape<4>>();
    return (kKinds >> (shape & kKindMask) & 1U) != 0;
  }

  struct Lookup {
    // For a shadow ray, this is the depth of its origin. For an eye ray, it is the depth gained in
    // a unit of distance.
    Float depth;
    // This is the cell's offset, in bytes.
    Uint offset;
    // A bit is set for each lane whose list is to be read.
    unsigned lanes;
  };

  template <class Record>
  HWY_INLINE static Uint cell_at(const Record& face, Float u, Float v) {
    const auto [map, first_cell] = face.field(0);
    const Float3 sizes = face.field(1).xyz;
    // A lane without a ray may hold NaN, which gives cell 0 of the face.
    const Uint column = truncate(min(max(u * map.x + map.y, 0.0F), sizes.x));
    const Float row = to_float(truncate(min(max(v * map.x + map.z, 0.0F), sizes.y)));
    // A Cell has the size of one field, and a Face that of two.
    return shift_left<kKindBits>(truncate(row * sizes.z + first_cell) + column);
  }

  HWY_INLINE static const Vec4f* face_records(const ItemBuffer& buffer) {
    return reinterpret_cast<const Vec4f*>(buffer.faces.data());
  }

  HWY_INLINE static Float3 along_axes(const ItemBuffer& buffer, const Float3& v) {
    return {dot(splat(buffer.axes[0]), v), dot(splat(buffer.axes[1]), v),
            dot(splat(buffer.axes[2]), v)};
  }

  void locate_from_eye(const ItemBuffer& buffer, const Tile<Rays>& tile, GroupSet groups) {
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Float3 in_view = along_axes(buffer, tile[group].direction);
      const Float inv_depth = 1.0F / in_view.z;
      lookups_[group].depth = in_view.z;
      lookups_[group].lanes = bits(tile[group].active());
      lookups_[group].offset = cell_at(SharedRecord(face_records(buffer), 0), in_view.x * inv_depth,
                                       in_view.y * inv_depth);
    }
  }

  // Returns the groups that have a ray which starts beyond ItemBuffer::max_origin.
  GroupSet locate_toward_light(const ItemBuffer& buffer, const Tile<Rays>& tile, GroupSet groups) {
    GroupSet beyond = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = tile[group];
      Lookup& lookup = lookups_[group];
      beyond |= GroupSet{any(rays.active() & (max_abs(rays.origin) > buffer.max_origin))} << group;
      if (buffer.kind == ItemBuffer::Kind::kParallel) {
        const Float3 in_view = along_axes(buffer, rays.origin);
        lookup.depth = in_view.z;
        lookup.offset = cell_at(SharedRecord(face_records(buffer), 0), in_view.x, in_view.y);
        continue;
      }
      const Float3 from_light = rays.origin - splat(buffer.axes[0]);
      const MainAxis axis(from_light);
      const Float along = axis.along(from_light);
      lookup.depth = abs(along);
      const Float inv_depth = 1.0F / lookup.depth;
      const Uint face = axis.number() + axis.number() + shift_right<31>(as_bits(along));
      with_records(face_records(buffer), shift_left<kKindBits + 1>(face), rays.active(),
                   [&](const auto& record) MPITRACE_INLINE_LAMBDA {
                     lookup.offset = cell_at(record, axis.first_across(from_light) * inv_depth,
                                             axis.second_across(from_light) * inv_depth);
                   });
    }
    return beyond;
  }

  // In most unoccluded rays' cells, no shape lies between the ray's origin and the light, except
  // the shape that the ray leaves. Returns the groups that have any other ray.
  GroupSet drop_unoccluded(const ItemBuffer& buffer, const Tile<Rays>& tile, GroupSet groups) {
    GroupSet remaining = 0;
    while (groups != 0) {
      const int group = take_lowest_bit(groups);
      const Rays& rays = tile[group];
      Lookup& lookup = lookups_[group];
      const auto [cell, rest] = gather_vec4f(buffer.cells.data(), lookup.offset);
      __builtin_prefetch(&buffer.links[first_lane(as_bits(rest))]);
      // x, y and z hold the Cell's depth, first.shape and first.next_depth.
      const Float depth = select(equal(as_bits(cell.y), rays.skip), cell.z, cell.x);
      lookup.lanes = bits(rays.active() & (depth <= lookup.depth));
      remaining |= GroupSet{lookup.lanes != 0} << group;
    }
    return remaining;
  }

  // Drops the groups whose rays all lie in one empty cell. A group's eye rays mostly share a cell.
  GroupSet drop_empty(const ItemBuffer& buffer, GroupSet groups) const {
    for (GroupSet left = groups; left != 0;) {
      const int group = take_lowest_bit(left);
      const std::uint32_t offset = first_lane(lookups_[group].offset);
      const bool empty = buffer.cells[offset >> kKindBits].depth == ItemBuffer::kEnd;
      if (empty && !any(~equal(lookups_[group].offset, offset))) groups &= ~(GroupSet{1} << group);
    }
    return groups;
  }

  // Each shape is tested against the whole group, which often saves the other lanes from walking
  // their own lists. Returns false if a ray has reached kOverflow.
  template <Query kQuery>
  HWY_INLINE bool walk_lists(const ItemBuffer& buffer, Rays& rays, int group) {
    const Lookup& lookup = lookups_[group];
    const auto* cells = reinterpret_cast<const std::byte*>(buffer.cells.data());
    const RayShear shear(rays);
    Ref tested = kNoRef;
    for (unsigned left = lookup.lanes; left != 0;) {
      const std::uint32_t offset = get_lane(lookup.offset, std::countr_zero(left));
      const unsigned sharing = left & bits(equal(lookup.offset, offset));
      const auto& cell = *reinterpret_cast<const ItemBuffer::Cell*>(cells + offset);
      if (kQuery == Query::kAnyHit && !is_polygon(cell.first.shape) &&
          std::popcount(sharing) < kMinSharing) {
        stream_.add(rays, group, lanes_of(left), lookup.offset, lookup.depth);
        break;
      }
      const ItemBuffer::Link* next = &buffer.links[cell.rest];
      ItemBuffer::Link link = cell.first;
      for (float depth = cell.depth;; depth = link.next_depth, link = *next++) {
        const Float max_depth = kQuery == Query::kAnyHit
                                    ? lookup.depth
                                    : rays.t_max * lookup.depth + buffer.start_depth;
        const unsigned pending = sharing & left & bits(depth <= max_depth);
        if (pending == 0) break;
        if (link.shape == tested) continue;
        if (kQuery == Query::kAnyHit && (pending & ~bits(equal(rays.skip, link.shape))) == 0)
          continue;
        if (link.shape == ItemBuffer::kOverflow) return false;
        tested = link.shape;
        visit_kind(tested & kKindMask, [&]<class Shape>(Shape) MPITRACE_INLINE_LAMBDA {
          if constexpr (Shape::kBounded) {
            const SharedRecord record(geometry_.records, tested);
            record_hit<kQuery>(geometry_, rays,
                               intersect<kQuery, Shape>(geometry_, record, rays, shear), tested);
          }
        });
        if constexpr (kQuery == Query::kAnyHit) left &= bits(rays.active());
      }
      left &= ~sharing;
    }
    return true;
  }

  Tile<Lookup> lookups_;
  LightListStream stream_;
  const Geometry& geometry_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
