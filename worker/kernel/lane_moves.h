#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "worker/kernel/lanes.h"

// Operations that move values between lanes.
HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

HWY_INLINE float lowest(Float a) { return hn::GetLane(hn::MinOfLanes(FloatTag(), a.raw)); }
HWY_INLINE float highest(Float a) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), a.raw)); }
// Returns the minimum over the lanes, copied into every lane.
HWY_INLINE Uint lowest_in_all(Uint a) { return Uint(hn::MinOfLanes(UintTag(), a.raw)); }
HWY_INLINE std::uint32_t first_lane(Uint a) { return hn::GetLane(a.raw); }

// Reads one lane through memory, so it suits a vector that is in memory anyway.
HWY_INLINE std::uint32_t get_lane(const Uint& lanes, unsigned lane) {
  std::uint32_t value = 0;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(&lanes) + lane * sizeof value,
              sizeof value);
  return value;
}

HWY_INLINE float get_lane(const Float& lanes, unsigned lane) {
  float value = 0;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(&lanes) + lane * sizeof value,
              sizeof value);
  return value;
}

template <class Lanes, class Value>
HWY_INLINE void set_lane(Lanes& lanes, unsigned lane, Value value) {
  static_assert(sizeof lanes == sizeof value * kLanes);
  std::memcpy(reinterpret_cast<std::byte*>(&lanes) + lane * sizeof value, &value, sizeof value);
}

struct alignas(sizeof(Uint)) LaneWords : std::array<std::uint32_t, kLanes> {};

// Returns the lanes as an array that is forced into memory. Reading them back from there is cheaper
// than the extractions that GCC would choose.
HWY_INLINE LaneWords to_memory(Uint a) {
  LaneWords words;
  store(a, words.data());
  asm("" : "+m"(words));
  return words;
}

// Returns the value in the first chosen lane. At least one lane must be chosen.
HWY_INLINE std::uint32_t first_of(Uint a, Mask chosen) {
  const unsigned lanes = bits(chosen);
  if (lanes == 0) __builtin_unreachable();
  return to_memory(a)[std::countr_zero(lanes)];
}

// Removes the lowest set bit, and returns its number.
template <class Bits>
HWY_INLINE int take_lowest_bit(Bits& set) {
  const int number = std::countr_zero(set);
  set &= set - 1;
  return number;
}

// compress() moves the chosen lanes to the front, in order. The remaining lanes are unspecified.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
// Highway 1.0's Compress() copies its table to the stack on every call, so we keep our own.
struct alignas(sizeof(Uint)) CompressOrders {
  std::array<std::array<std::int32_t, kLanes>, 1U << kLanes> by_mask{};

  constexpr CompressOrders() {
    for (unsigned mask = 0; mask < by_mask.size(); ++mask) {
      int packed = 0;
      for (int lane = 0; lane < kLanes; ++lane) {
        if ((mask >> lane & 1U) != 0) by_mask[mask][packed++] = lane;
      }
    }
  }
};
inline constexpr CompressOrders kCompressOrders;

HWY_INLINE Uint compress(Uint a, Mask chosen) {
  const std::int32_t* order = kCompressOrders.by_mask[bits(chosen)].data();
  return Uint(hn::TableLookupLanes(a.raw, hn::SetTableIndices(UintTag(), order)));
}
#elif HWY_TARGET == HWY_AVX3
// Highway's form zeroes the other lanes, and AMD's processors then wait for the register's old
// value.
HWY_INLINE Uint compress(Uint a, Mask chosen) {
  return Uint(hn::Vec<UintTag>{_mm512_mask_compress_epi32(a.raw.raw, chosen.raw.raw, a.raw.raw)});
}
#else
HWY_INLINE Uint compress(Uint a, Mask chosen) {
  return Uint(hn::Compress(a.raw, hn::RebindMask(UintTag(), chosen.raw)));
}
#endif

HWY_INLINE Float compress(Float a, Mask chosen) { return from_bits(compress(as_bits(a), chosen)); }

// Stores the chosen lanes, and returns how many they are. `to` must have room for all lanes.
HWY_INLINE unsigned append(Uint a, Mask chosen, std::uint32_t* to) {
  store(compress(a, chosen), to);
  return count(chosen);
}

struct Float4 {
  Float x, y, z, w;
};

// Lane i gets the four floats at from + 4 * i.
HWY_INLINE Float4 load4(const float* from) {
  Float4 values;
  hn::LoadInterleaved4(FloatTag(), from, values.x.raw, values.y.raw, values.z.raw, values.w.raw);
  return values;
}

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE Float4 gather4(const std::byte* base, const std::uint32_t* offsets) {
  std::array<float, 4> from;
  std::memcpy(from.data(), base + offsets[0], sizeof from);
  return {from[0], from[1], from[2], from[3]};
}

HWY_INLINE Float4 load4_shuffled(const float* from) { return load4(from); }

HWY_INLINE Uint reverse_bits(Uint a) {
  std::uint32_t word = __builtin_bswap32(first_lane(a));
  word = (word & 0x0f0f0f0fU) << 4U | (word >> 4U & 0x0f0f0f0fU);
  word = (word & 0x33333333U) << 2U | (word >> 2U & 0x33333333U);
  return (word & 0x55555555U) << 1U | (word >> 1U & 0x55555555U);
}

HWY_INLINE void scatter4(const Float4& values, std::byte* first, std::size_t /*stride*/) {
  std::memcpy(first, &values, sizeof values);
}

#else

// A block is Highway's term for four adjacent lanes. This transposes the 4 by 4 matrix that the
// four vectors hold in each block.
HWY_INLINE Float4 transpose_blocks(const Float4& in) {
  const FloatTag tag;
  const hn::Repartition<std::uint64_t, FloatTag> pairs;
  const auto xy_low = hn::BitCast(pairs, hn::InterleaveLower(tag, in.x.raw, in.y.raw));
  const auto xy_high = hn::BitCast(pairs, hn::InterleaveUpper(tag, in.x.raw, in.y.raw));
  const auto zw_low = hn::BitCast(pairs, hn::InterleaveLower(tag, in.z.raw, in.w.raw));
  const auto zw_high = hn::BitCast(pairs, hn::InterleaveUpper(tag, in.z.raw, in.w.raw));
  return {Float(hn::BitCast(tag, hn::InterleaveLower(pairs, xy_low, zw_low))),
          Float(hn::BitCast(tag, hn::InterleaveUpper(pairs, xy_low, zw_low))),
          Float(hn::BitCast(tag, hn::InterleaveLower(pairs, xy_high, zw_high))),
          Float(hn::BitCast(tag, hn::InterleaveUpper(pairs, xy_high, zw_high)))};
}

// Lane 4 * b + i gets the four floats at from + kLanes * i + 4 * b.
HWY_INLINE Float4 load4_shuffled(const float* from) {
  return transpose_blocks(
      {load(from), load(from + kLanes), load(from + 2 * kLanes), load(from + 3 * kLanes)});
}

// Reverses the order of each lane's 32 bits: first its bytes, and then each half byte by a table.
HWY_INLINE Uint reverse_bits(Uint a) {
  using Table = std::array<std::uint8_t, 16>;
  alignas(16) static constexpr Table kBytes{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12};
  alignas(16) static constexpr Table kNibbles{0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
  const auto block = [](const Table& table) MPITRACE_INLINE_LAMBDA {
    return hn::BitCast(UintTag(),
                       hn::LoadDup128(hn::Repartition<std::uint8_t, UintTag>(), table.data()));
  };
  const Uint bytes(hn::TableLookupBytes(a.raw, block(kBytes)));
  const auto reversed = [&](Uint nibbles) MPITRACE_INLINE_LAMBDA {
    return Uint(hn::TableLookupBytes(block(kNibbles), (nibbles & 0x0f0f0f0fU).raw));
  };
  return shift_left<4>(reversed(bytes)) | reversed(shift_right<4>(bytes));
}

// Block i comes from offsets[4 * i].
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const std::byte* base, const std::uint32_t* offsets) {
  constexpr std::size_t kCount = hn::MaxLanes(Tag());
  if constexpr (kCount == 4) {
    return hn::LoadU(tag, reinterpret_cast<const float*>(base + offsets[0]));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, base, offsets + kCount / 2),
                       load_blocks(half, base, offsets));
  }
}

// Block i goes to first + 4 * i * stride.
template <class Tag>
HWY_INLINE void store_blocks(Tag tag, hn::Vec<Tag> blocks, std::byte* first, std::size_t stride) {
  constexpr std::size_t kCount = hn::MaxLanes(Tag());
  if constexpr (kCount == 4) {
    hn::StoreU(blocks, tag, reinterpret_cast<float*>(first));
  } else {
    const hn::Half<Tag> half;
    store_blocks(half, hn::LowerHalf(half, blocks), first, stride);
    store_blocks(half, hn::UpperHalf(half, blocks), first + kCount / 2 * stride, stride);
  }
}

// Lane i gets the four floats at base + offsets[i]. This is much faster than four gather
// instructions.
HWY_INLINE Float4 gather4(const std::byte* base, const std::uint32_t* offsets) {
  const FloatTag tag;
  return transpose_blocks(
      {Float(load_blocks(tag, base, offsets)), Float(load_blocks(tag, base, offsets + 1)),
       Float(load_blocks(tag, base, offsets + 2)), Float(load_blocks(tag, base, offsets + 3))});
}

// Lane i's four floats go to first + i * stride.
HWY_INLINE void scatter4(const Float4& values, std::byte* first, std::size_t stride) {
  const Float4 blocks = transpose_blocks(values);
  store_blocks(FloatTag(), blocks.x.raw, first, stride);
  store_blocks(FloatTag(), blocks.y.raw, first + stride, stride);
  store_blocks(FloatTag(), blocks.z.raw, first + 2 * stride, stride);
  store_blocks(FloatTag(), blocks.w.raw, first + 3 * stride, stride);
}

#endif

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
