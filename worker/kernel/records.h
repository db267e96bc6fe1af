#pragma once

#include <array>
#include <cstddef>

#include "worker/kernel/float3.h"
#include "worker/kernel/lane_moves.h"
#include "worker/kernel/vec4f.h"

// Accessors for records, all with the same field() method. Code that is a template over the
// accessor can test one shape against many rays, or a different shape against each ray.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// One field of a record in each lane.
struct Vec4fLanes {
  Float3 xyz;
  Float w;
};

// Reads the same record into every lane.
class SharedRecord {
 public:
  HWY_INLINE SharedRecord(const Vec4f* table, Ref ref) : fields_(table + (ref >> kKindBits)) {}

  HWY_INLINE const float* values(int field) const {
    return reinterpret_cast<const float*>(fields_ + field);
  }

  HWY_INLINE Vec4fLanes field(int number) const {
    return {splat(fields_[number]), fields_[number].w};
  }

 private:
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

 private:
  LaneWords offsets_;
  const Vec4f* table_;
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
