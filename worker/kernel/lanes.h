#pragma once

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

// The SIMD types, which hold one value for each of kLanes rays. Only this file and lane_moves.h
// call Highway's vector operations. Every operation but inexact_multiply_add() rounds as IEEE 754
// says, so a lane's result is the same on every instruction set.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using UintTag = hn::RebindToUnsigned<FloatTag>;

inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(FloatTag()));

// Each `raw` is mutable because GCC 12 keeps a struct in memory if all of it is const. That would
// add needless stores to the inner loops, for any const variable that holds lanes.
struct Mask {
  mutable hn::Mask<FloatTag> raw;
};

struct Float {
  mutable hn::Vec<FloatTag> raw;

  Float() = default;
  HWY_INLINE explicit Float(hn::Vec<FloatTag> lanes) : raw(lanes) {}
  HWY_INLINE Float(float value) : raw(hn::Set(FloatTag(), value)) {}
};

struct Uint {
  mutable hn::Vec<UintTag> raw;

  Uint() = default;
  HWY_INLINE explicit Uint(hn::Vec<UintTag> lanes) : raw(lanes) {}
  HWY_INLINE Uint(std::uint32_t value) : raw(hn::Set(UintTag(), value)) {}
};

HWY_INLINE Mask operator&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
HWY_INLINE Mask operator|(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
HWY_INLINE Mask operator~(Mask a) { return {hn::Not(a.raw)}; }
// Returns a & ~b. Highway's AndNot() negates its first operand instead.
HWY_INLINE Mask and_not(Mask a, Mask b) { return {hn::AndNot(b.raw, a.raw)}; }
HWY_INLINE Mask first_lanes(int count) { return {hn::FirstN(FloatTag(), count)}; }
HWY_INLINE Mask no_lanes() { return first_lanes(0); }
HWY_INLINE bool any(Mask a) { return !hn::AllFalse(FloatTag(), a.raw); }
HWY_INLINE unsigned count(Mask a) { return hn::CountTrue(FloatTag(), a.raw); }

// Bit i is lane i.
HWY_INLINE unsigned bits(Mask a) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(FloatTag(), a.raw, bytes.data());
  return bytes[0] | static_cast<unsigned>(bytes[1]) << 8U;
}

HWY_INLINE Mask lanes_of(unsigned bits) {
  const std::array<std::uint8_t, 8> bytes{static_cast<std::uint8_t>(bits),
                                          static_cast<std::uint8_t>(bits >> 8U)};
  return {hn::LoadMaskBits(FloatTag(), bytes.data())};
}

HWY_INLINE Float operator+(Float a, Float b) { return Float(hn::Add(a.raw, b.raw)); }
HWY_INLINE Float operator-(Float a, Float b) { return Float(hn::Sub(a.raw, b.raw)); }
HWY_INLINE Float operator*(Float a, Float b) { return Float(hn::Mul(a.raw, b.raw)); }
HWY_INLINE Float operator/(Float a, Float b) { return Float(hn::Div(a.raw, b.raw)); }
HWY_INLINE Float operator-(Float a) { return Float(hn::Neg(a.raw)); }
HWY_INLINE Mask operator<(Float a, Float b) { return {hn::Lt(a.raw, b.raw)}; }
HWY_INLINE Mask operator<=(Float a, Float b) { return {hn::Le(a.raw, b.raw)}; }
HWY_INLINE Mask operator>(Float a, Float b) { return b < a; }
HWY_INLINE Mask operator>=(Float a, Float b) { return b <= a; }
HWY_INLINE Mask equal(Float a, Float b) { return {hn::Eq(a.raw, b.raw)}; }
HWY_INLINE Float sqrt(Float a) { return Float(hn::Sqrt(a.raw)); }
HWY_INLINE Float abs(Float a) { return Float(hn::AndNot(hn::SignBit(FloatTag()), a.raw)); }

// `magnitude` must not be negative.
HWY_INLINE Float copy_sign(Float magnitude, Float sign) {
  return Float(hn::CopySignToAbs(magnitude.raw, sign.raw));
}

HWY_INLINE Float select(Mask mask, Float yes, Float no) {
  return Float(hn::IfThenElse(mask.raw, yes.raw, no.raw));
}

HWY_INLINE Float select(Mask mask, float yes, float no) {
  return select(mask, Float(yes), Float(no));
}

// min() and max() return b if either value is NaN or both are zeros, as x86 does. Other targets'
// instructions do not, so those targets compare and select.
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
HWY_INLINE Float min(Float a, Float b) { return Float(hn::Min(a.raw, b.raw)); }
HWY_INLINE Float max(Float a, Float b) { return Float(hn::Max(a.raw, b.raw)); }
#else
HWY_INLINE Float min(Float a, Float b) { return select(a < b, a, b); }
HWY_INLINE Float max(Float a, Float b) { return select(a > b, a, b); }
#endif

// Returns a * b + c, fused where the processor can. Use it only for culling, which never decides a
// pixel.
HWY_INLINE Float inexact_multiply_add(Float a, Float b, Float c) {
  return Float(hn::MulAdd(a.raw, b.raw, c.raw));
}

// The range of distances in which a ray is inside a box, cut down one slab at a time. The floats
// are compared as integers, which leaves the multipliers free. That puts only negative distances in
// the wrong order, and `first` is never negative. A NaN gives an unspecified result.
struct Interval {
  using Tag = hn::RebindToSigned<FloatTag>;
  hn::Vec<Tag> first_bits, last_bits;

  HWY_INLINE explicit Interval(Float t_max)
      : first_bits(hn::Zero(Tag())), last_bits(hn::BitCast(Tag(), t_max.raw)) {}

  HWY_INLINE void clip(Float near, Float far) {
    first_bits = hn::Max(first_bits, hn::BitCast(Tag(), near.raw));
    last_bits = hn::Min(last_bits, hn::BitCast(Tag(), far.raw));
  }

  HWY_INLINE Float first() const { return Float(hn::BitCast(FloatTag(), first_bits)); }
  HWY_INLINE Mask is_not_empty() const {
    return first() <= Float(hn::BitCast(FloatTag(), last_bits));
  }
};

HWY_INLINE Uint operator+(Uint a, Uint b) { return Uint(hn::Add(a.raw, b.raw)); }
HWY_INLINE Uint operator-(Uint a, Uint b) { return Uint(hn::Sub(a.raw, b.raw)); }
HWY_INLINE Uint operator*(Uint a, Uint b) { return Uint(hn::Mul(a.raw, b.raw)); }
HWY_INLINE Uint operator&(Uint a, Uint b) { return Uint(hn::And(a.raw, b.raw)); }
HWY_INLINE Uint operator|(Uint a, Uint b) { return Uint(hn::Or(a.raw, b.raw)); }
HWY_INLINE Uint operator^(Uint a, Uint b) { return Uint(hn::Xor(a.raw, b.raw)); }

template <int kBits>
HWY_INLINE Uint shift_left(Uint a) {
  return Uint(hn::ShiftLeft<kBits>(a.raw));
}

template <int kBits>
HWY_INLINE Uint shift_right(Uint a) {
  return Uint(hn::ShiftRight<kBits>(a.raw));
}

HWY_INLINE Mask equal(Uint a, Uint b) { return {hn::RebindMask(FloatTag(), hn::Eq(a.raw, b.raw))}; }
HWY_INLINE Mask operator<(Uint a, Uint b) {
  return {hn::RebindMask(FloatTag(), hn::Lt(a.raw, b.raw))};
}

HWY_INLINE Uint select(Mask mask, Uint yes, Uint no) {
  return Uint(hn::IfThenElse(hn::RebindMask(UintTag(), mask.raw), yes.raw, no.raw));
}

HWY_INLINE Uint as_bits(Float a) { return Uint(hn::BitCast(UintTag(), a.raw)); }
HWY_INLINE Float from_bits(Uint a) { return Float(hn::BitCast(FloatTag(), a.raw)); }

// The values must be below 2^31.
HWY_INLINE Float to_float(Uint a) {
  return Float(hn::ConvertTo(FloatTag(), hn::BitCast(hn::RebindToSigned<FloatTag>(), a.raw)));
}

// The values must be at least 0, and below 2^31.
HWY_INLINE Uint truncate(Float a) {
  return Uint(hn::BitCast(UintTag(), hn::ConvertTo(hn::RebindToSigned<FloatTag>(), a.raw)));
}

HWY_INLINE Uint lane_numbers() { return Uint(hn::Iota(UintTag(), 0)); }

HWY_INLINE Float load(const float* from) { return Float(hn::LoadU(FloatTag(), from)); }
HWY_INLINE Uint load(const std::uint32_t* from) { return Uint(hn::LoadU(UintTag(), from)); }
HWY_INLINE void store(Float a, float* to) { hn::StoreU(a.raw, FloatTag(), to); }
HWY_INLINE void store(Uint a, std::uint32_t* to) { hn::StoreU(a.raw, UintTag(), to); }

// Forces a lambda to be inlined, which the compiler may otherwise leave as a call.
#define MPITRACE_INLINE_LAMBDA __attribute__((always_inline))

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
