#pragma once

#include "worker/kernel/rays.h"
#include "worker/shade/angles.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// Spreads each bit of a word over all.
HWY_INLINE Uint mixed(Uint x) {
  x = (x ^ shift_right<16>(x)) * 0x85ebca6bU;
  x = (x ^ shift_right<13>(x)) * 0xc2b2ae35U;
  return x ^ shift_right<16>(x);
}

// Names one use of random numbers within a sample, by the way that led to it.
struct SampleDimension {
  std::uint32_t name = 0;

  HWY_INLINE SampleDimension child(std::uint32_t step) const {
    return {first_lane(mixed(Uint(name + step * 0x9e3779b9U + 1)))};
  }
};

// Points in the unit square that depend only on the seed, the frame, the pixel, the sample and the
// purpose. A pixel's points for one purpose are Sobol's (0,2)-sequence, so every power of two of
// them is stratified in all ways. Each purpose shuffles it, and each pixel scrambles it.
class Sampler {
 public:
  // The first binary digits of x and y are their lowest bits.
  struct SobolPoint {
    std::uint32_t x, y, salt;
  };

  void start_frame(std::uint32_t seed, int frame) {
    picture_ = SampleDimension().child(seed).child(frame);
  }
  // x and y are whole, and not negative.
  HWY_INLINE void set_pixels(int group, Float x, Float y) {
    keys_[group] = mixed(mixed(truncate(x) + picture_.name) + truncate(y));
  }
  void start_sample(std::uint32_t sample) { sample_ = sample; }

  // The current sample's point number `which`, of `count`.
  SobolPoint sobol_point(SampleDimension dimension, std::uint32_t which = 0,
                         std::uint32_t count = 1) const {
    const std::uint32_t salt = dimension.child(picture_.name).name;
    const std::uint32_t x = scrambled(reversed(sample_ * count + which), salt);
    // Pascal's triangle, modulo 2.
    std::uint32_t y = x;
    for (unsigned step = 1; step < 32; step *= 2) y ^= (y << step) & ~(~0U / ((1U << step) + 1));
    return {reversed(x), reversed(y), salt};
  }

  HWY_INLINE Float2 point(const SobolPoint& sobol, int group) const {
    const Uint flips = mixed(keys_[group] ^ sobol.salt);
    const auto to_unit = [](Uint digits) MPITRACE_INLINE_LAMBDA {
      return (to_float(shift_right<9>(reversed(digits))) + 0.5F) * 0x1p-23F;
    };
    return {to_unit(scrambled<Uint>(sobol.x, flips)),
            to_unit(scrambled<Uint>(sobol.y, mixed(flips + 1U)))};
  }

 private:
  // Owen's scramble, after Laine and Karras: each bit is flipped or not by the lower ones alone.
  template <class Word>
  HWY_INLINE static Word scrambled(Word bits, const Word& seed) {
    bits = bits + seed;
    for (const std::uint32_t even : {0x6c50b47cU, 0xb82f1e52U, 0xc7afe638U, 0x8d22f6e6U})
      bits = bits ^ bits * even;
    return bits;
  }

  template <int kStep = 16>
  HWY_INLINE static Uint reversed(const Uint& bits) {
    constexpr std::uint32_t kLower = ~0U / ((1U << kStep) + 1);
    const Uint swapped = shift_left<kStep>(bits & kLower) | (shift_right<kStep>(bits) & kLower);
    if constexpr (kStep > 1) return reversed<kStep / 2>(swapped);
    return swapped;
  }

  HWY_INLINE static std::uint32_t reversed(std::uint32_t bits) {
    return first_lane(reversed(Uint(bits)));
  }

  Tile<Uint> keys_{};
  SampleDimension picture_;
  std::uint32_t sample_ = 0;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
