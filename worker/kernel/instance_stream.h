#pragma once

#include <algorithm>
#include <span>

#include "worker/kernel/instance_space.h"
#include "worker/kernel/ray_table.h"
#include "worker/kernel/traversal.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Runs any-hit queries for fans among instances. The rays of a group soon part, so each goes
// through the top-level BVH by itself, in a stream. In each round, every ray advances to its next
// instance, and those that have reached one geometry are packed into full groups to traverse it.
class InstanceStream {
 public:
  InstanceStream(const Instances& instanced, Traversal& traversal, int max_depth)
      : top_level_(max_depth, nullptr), instanced_(instanced), traversal_(traversal) {}

  // Traces each fan in the instance that it leaves, where it can start at its EntryPoints.
  void run_in_own_instances(Tile<Rays>& tile, GroupSet groups, const Fans& fans) {
    // These two are stored as the fans' normals are. Each pass below takes one geometry's fans.
    Tile<Mask> pending;
    Tile<Uint> geometries;
    for (GroupSet left = fans.starts; left != 0;) {
      const int first = take_lowest_bit(left);
      pending[first] = no_lanes();
      for (GroupSet fan = fans.range_at(first, groups); fan != 0;)
        pending[first] = pending[first] | tile[take_lowest_bit(fan)].active();
      pending[first] = and_not(pending[first], equal(fans.instances[first], kNoInstance));
      if (!any(pending[first])) continue;
      geometries[first] =
          as_bits(AnyRecords(instanced_.records, fans.instances[first], pending[first])
                      .field(kInstanceInfoField)
                      .xyz.x);
    }
    for (GroupSet left = fans.starts; left != 0;) {
      const int first = std::countr_zero(left);
      if (!any(pending[first])) {
        take_lowest_bit(left);
        continue;
      }
      const std::uint32_t geometry = first_of(geometries[first], pending[first]);
      GroupSet entered = 0;
      object_fans_.starts = 0;
      object_fans_.rays = fans.rays;
      for (GroupSet later = left; later != 0;) {
        const int start = take_lowest_bit(later);
        if (!any(pending[start])) continue;
        const Mask lanes = pending[start] & equal(geometries[start], geometry);
        pending[start] = and_not(pending[start], lanes);
        if (any(lanes))
          entered |= enter_fans(tile, fans.range_at(start, groups), fans, start, lanes);
      }
      trace_in(geometry, entered, &object_fans_);
      while (entered != 0) {
        const int group = take_lowest_bit(entered);
        tile[group].t_max = select(occluded(group), kInactive, tile[group].t_max);
      }
    }
  }

  // Traces the rays in the top-level BVH's instances, except those that they leave.
  void run(const Bvh& top_level, Tile<Rays>& tile, GroupSet groups, const Fans& fans) {
    const Vec4f& shift = instanced_.origin.rounded;
    const Geometry geometry{
        .bvh = &top_level,
        .ray_padding = {kInstancePadding,
                        2 * kInstancePadding * static_cast<float>(max_abs(xyz_of(shift)))}};
    groups = with_active_rays(tile, groups);
    for (GroupSet starts = fans.starts; starts != 0;) {
      const int first = take_lowest_bit(starts);
      // The fans' origins are read from their first group, even if that is finished.
      for (GroupSet left = fans.range_at(first, groups) | GroupSet{1} << first; left != 0;) {
        const int group = take_lowest_bit(left);
        const auto& [origin, direction, t_max, skip, hit] = tile[group];
        main_rays_[group] = {origin + splat(shift), direction, t_max, fans.instances[first],
                             kNoRef};
        rays_.store(group, tile[group]);
      }
    }
    top_level_.run_fans<Query::kAnyHit>(geometry, main_rays_, groups, fans);
    while (const unsigned waiting =
               top_level_.take_rays_at_instances(slots_.data(), instances_.data())) {
      if (!instanced_.has_one_geometry) sort_by_geometry(waiting);
      unsigned unoccluded = 0;
      for (unsigned first = 0, end = 0; first < waiting; first = end) {
        const std::uint32_t number = geometry_of(instances_[first]);
        end = instanced_.has_one_geometry ? waiting : first;
        while (end < waiting && geometry_of(instances_[end]) == number) ++end;
        trace_waiting(tile, number, first, end, unoccluded);
      }
      top_level_.resume(main_rays_, std::span(unoccluded_.data(), unoccluded));
    }
  }

 private:
  std::uint32_t geometry_of(Ref instance) const {
    return std::bit_cast<std::uint32_t>(
        instanced_.records[(instance >> kKindBits) + kInstanceInfoField].x);
  }

  // Takes these lanes of one range of fans into their instances. Returns `range`.
  GroupSet enter_fans(const Tile<Rays>& tile, GroupSet range, const Fans& fans, int first,
                      Mask lanes) {
    const AnyRecords record(instanced_.records, fans.instances[first], lanes);
    const InstanceSpace space(record, instanced_.origin);
    const Vec4fLanes info = record.field(kInstanceInfoField);
    const int start = std::countr_zero(range);
    object_fans_.starts |= GroupSet{1} << start;
    object_fans_.normals[start] = space.normal(fans.normals[first]);
    for (GroupSet left = range; left != 0;) {
      const int group = take_lowest_bit(left);
      entered_[group] = lanes & tile[group].active();
      object_rays_[group] = space.transform(tile[group], entered_[group], info).rays;
    }
    return range;
  }

  void sort_by_geometry(unsigned waiting) {
    std::array<std::uint64_t, kTileRays> keys;
    const std::array<Ref, kTileRays + kLanes> instances = instances_;
    for (unsigned i = 0; i < waiting; ++i)
      keys[i] = (std::uint64_t{geometry_of(instances[i])} * kTileRays + i) * kTileRays + slots_[i];
    std::sort(keys.begin(), keys.begin() + waiting);
    for (unsigned i = 0; i < waiting; ++i) {
      slots_[i] = keys[i] % kTileRays;
      instances_[i] = instances[keys[i] / kTileRays % kTileRays];
    }
  }

  // Traces a range of the waiting rays, which are in one geometry, and lists the unoccluded ones.
  void trace_waiting(Tile<Rays>& tile, std::uint32_t geometry, unsigned first, unsigned end,
                     unsigned& unoccluded) {
    int groups = 0;
    for (unsigned i = first; i < end; i += kLanes, ++groups) {
      entered_[groups] = lane_numbers() < end - i;
      const auto lanes_from = [&](const auto& array) MPITRACE_INLINE_LAMBDA {
        return select(entered_[groups], load(&array[i]), array[i]);
      };
      const LaneRecords record(instanced_.records, lanes_from(instances_));
      const InstanceSpace space(record, instanced_.origin);
      const Rays rays = rays_.gather(lanes_from(slots_));
      object_rays_[groups] =
          space.transform(rays, entered_[groups], record.field(kInstanceInfoField)).rays;
    }
    if (geometry / 2 != instanced_.direct_brick)
      trace_in(geometry, ~GroupSet{0} >> (kTileGroups - groups), nullptr);
    for (int group = 0; group < groups; ++group) {
      const std::uint32_t* slots = &slots_[first + group * kLanes];
      unoccluded += append(load(slots), object_rays_[group].active(), &unoccluded_[unoccluded]);
      for (unsigned left = bits(occluded(group)); left != 0;)
        deactivate(tile, slots[take_lowest_bit(left)]);
    }
  }

  // `fans` may be null.
  void trace_in(std::uint32_t number, GroupSet groups, const Fans* fans) {
    const Geometry& geometry = instanced_.geometries[number];
    traversal_.set_geometry(geometry);
    if (geometry.pins != nullptr) geometry.pins->save_hits = nullptr;
    traversal_.trace_scattered<Query::kAnyHit>(object_rays_, groups, fans);
    if (geometry.pins != nullptr) geometry.pins->release();
  }

  HWY_INLINE Mask occluded(int group) const {
    return and_not(entered_[group], object_rays_[group].active());
  }

  StreamTraversal top_level_;
  // These have their origins in the main space, where the top-level BVH is.
  Tile<Rays> main_rays_{};
  Tile<Rays> object_rays_{};
  Tile<Mask> entered_;
  Fans object_fans_;
  RayTable rays_;
  // These two list the rays that wait at instances.
  std::array<std::uint32_t, kTileRays + kLanes> slots_{};
  std::array<Ref, kTileRays + kLanes> instances_{};
  std::array<std::uint32_t, kTileRays + kLanes> unoccluded_;
  const Instances& instanced_;
  Traversal& traversal_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
