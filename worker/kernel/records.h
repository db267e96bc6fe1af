#pragma once

#include <array>
#include <cstddef>

#include "worker/kernel/float3.h"
#include "worker/kernel/geometry.h"
#include "worker/kernel/lane_moves.h"

// Accessors for records, all with the same field() method. Code that is a template over the
// accessor can test one shape against many rays, or a different shape against each ray.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// One field of a record in each lane.
struct Vec4fLanes {
  Float3 xyz;
  Float w;
};

HWY_INLINE Vec4fLanes select(Mask mask, const Vec4fLanes& yes, const Vec4fLanes& no) {
  return {select(mask, yes.xyz, no.xyz), select(mask, yes.w, no.w)};
}

HWY_INLINE Vec4fLanes mix(const Vec4fLanes& from, const Vec4fLanes& to, Float t) {
  return {mix(from.xyz, to.xyz, t), from.w + (to.w - from.w) * t};
}

// Reads the same record into every lane.
class SharedRecord {
 public:
  HWY_INLINE SharedRecord(const Vec4f* table, Ref ref)
      : table_(table), fields_(table + (ref >> kKindBits)) {}

  HWY_INLINE const float* values(int field) const {
    return reinterpret_cast<const float*>(fields_ + field);
  }

  HWY_INLINE Vec4fLanes field(int number) const {
    return {splat(fields_[number]), fields_[number].w};
  }

  // These three return the records that a shape's tag points at (see geometry.h).
  HWY_INLINE std::array<SharedRecord, 3> vertices() const {
    return {SharedRecord(table_, word_at(fields_, -16)),
            SharedRecord(table_, word_at(fields_, -12)),
            SharedRecord(table_, word_at(fields_, -8))};
  }

  HWY_INLINE SharedRecord appearance() const { return {table_, word_at(fields_, -4)}; }

  HWY_INLINE SharedRecord sphere_appearance() const {
    return {table_, word_at(table_, sphere_tag_offset((fields_ - table_) * sizeof(Vec4f)))};
  }

 private:
  const Vec4f* table_;
  const Vec4f* fields_;
};

// Lane i gets the field that starts offsets[i] bytes into the table.
HWY_INLINE Vec4fLanes gather_vec4f(const void* table, const Uint& offsets) {
  const Float4 values = gather4(static_cast<const std::byte*>(table), to_memory(offsets).data());
  return {{values.x, values.y, values.z}, values.w};
}

// Reads a different record into each lane. Every lane's Ref must be valid.
class LaneRecords {
 public:
  HWY_INLINE LaneRecords(const Vec4f* table, Uint refs)
      : offsets_(to_memory(refs & ~kKindMask)), table_(table) {}

  HWY_INLINE Vec4fLanes field(int number) const {
    const Float4 values =
        gather4(reinterpret_cast<const std::byte*>(table_ + number), offsets_.data());
    return {{values.x, values.y, values.z}, values.w};
  }

  HWY_INLINE std::array<LaneRecords, 3> vertices() const {
    const Float3 offsets = field(kTagField).xyz;
    return {LaneRecords(table_, to_memory(as_bits(offsets.x))),
            LaneRecords(table_, to_memory(as_bits(offsets.y))),
            LaneRecords(table_, to_memory(as_bits(offsets.z)))};
  }

  HWY_INLINE LaneRecords appearance() const {
    return linked([](std::uint32_t offset) { return offset - 4L; });
  }

  HWY_INLINE LaneRecords sphere_appearance() const { return linked(sphere_tag_offset); }

 private:
  HWY_INLINE LaneRecords(const Vec4f* table, const LaneWords& offsets)
      : offsets_(offsets), table_(table) {}

  // `place_of` says where the offset of the new record is stored, given that of the present one.
  template <class PlaceOf>
  HWY_INLINE LaneRecords linked(const PlaceOf& place_of) const {
    LaneWords offsets;
    for (int lane = 0; lane < kLanes; ++lane)
      offsets[lane] = word_at(table_, place_of(offsets_[lane]));
    return {table_, offsets};
  }

  LaneWords offsets_;
  const Vec4f* table_;
};

// Reads consecutive records of one field each into the lanes.
struct ConsecutiveRecords {
  Vec4fLanes fields;

  HWY_INLINE explicit ConsecutiveRecords(const Vec4f* first) {
    const Float4 values = load4(&first->x);
    fields = {{values.x, values.y, values.z}, values.w};
  }

  HWY_INLINE const Vec4fLanes& field(int /*number*/) const { return fields; }
};

// A faster ConsecutiveRecords, in which the lanes get the records in another order.
struct ShuffledRecords {
  Vec4fLanes fields;

  HWY_INLINE explicit ShuffledRecords(const Vec4f* first) {
    const Float4 values = load4_shuffled(&first->x);
    fields = {{values.x, values.y, values.z}, values.w};
  }

  // Returns the number of each lane's record.
  HWY_INLINE static Uint order() {
    return (lane_numbers() & 3U) * std::uint32_t{kLanes / 4} + shift_right<2>(lane_numbers());
  }

  HWY_INLINE const Vec4fLanes& field(int /*number*/) const { return fields; }
};

// Chooses between SharedRecord and LaneRecords at run time, which suits long code that reads few
// fields: with_records() would compile it twice. At least one lane must be `wanted`; the other
// lanes repeat a wanted lane's record.
class AnyRecords {
 public:
  HWY_INLINE AnyRecords(const Vec4f* table, const Uint& refs, Mask wanted)
      : first_ref_(first_of(refs, wanted)),
        differ_(any(and_not(wanted, equal(refs, first_ref_)))),
        shared_(table, first_ref_),
        each_(table, select(wanted, refs, first_ref_)) {}

  HWY_INLINE Vec4fLanes field(int number) const {
    return differ_ ? each_.field(number) : shared_.field(number);
  }

 private:
  Ref first_ref_;
  bool differ_;
  SharedRecord shared_;
  LaneRecords each_;
};

// Calls use(records) with the cheaper accessor for `refs`. At least one lane must be `wanted`; the
// other lanes repeat a wanted lane's record.
template <class Use>
HWY_INLINE void with_records(const Vec4f* table, const Uint& refs, Mask wanted, const Use& use) {
  const Ref first = first_of(refs, wanted);
  if (any(and_not(wanted, equal(refs, first)))) {
    use(LaneRecords(table, select(wanted, refs, first)));
  } else {
    use(SharedRecord(table, first));
  }
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
