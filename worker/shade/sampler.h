#pragma once

#include "worker/kernel/rays.h"
#include "worker/shade/angles.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// MurmurHash3's 32-bit finaliser (Appleby) makes every bit of the result depend on every bit of x.
HWY_INLINE Uint mix_bits(Uint x) {
  x = (x ^ shift_right<16>(x)) * 0x85ebca6bU;
  x = (x ^ shift_right<13>(x)) * 0xc2b2ae35U;
  return x ^ shift_right<16>(x);
}

// Identifies one use of random numbers within a sample, by a hash of the path that leads to it
// through the ray tree.
struct SampleDimension {
  std::uint32_t hash = 0;

  HWY_INLINE SampleDimension child(std::uint32_t step) const {
    return {first_lane(mix_bits(Uint(hash + step * 0x9e3779b9U + 1)))};
  }
};

// Generates shuffled, Owen-scrambled Sobol points in the unit square (Burley 2020). A point depends
// only on the seed, the frame, the pixel, the sample and the dimension. A pixel's points in one
// dimension are Sobol's (0,2)-sequence, so the first 2^k are stratified over every elementary
// interval. Each dimension shuffles the sequence, and each pixel scrambles it.
class Sampler {
 public:
  // A point before its pixel's scramble. x and y are bit-reversed: their first binary digits are
  // their lowest bits. `salt` makes the scramble differ between sample dimensions.
  struct SobolPoint {
    std::uint32_t x, y, salt;
  };

  void start_frame(std::uint32_t seed, int frame) {
    picture_seed_ = SampleDimension().child(seed).child(frame);
  }
  // x and y must be non-negative integers.
  HWY_INLINE void set_pixels(int group, Float x, Float y) {
    keys_[group] = mix_bits(mix_bits(truncate(x) + picture_seed_.hash) + truncate(y));
  }
  void start_sample(std::uint32_t sample) { sample_ = sample; }

  // Returns point number `index` of the `count` points that the current sample takes in
  // `dimension`.
  SobolPoint sobol_point(SampleDimension dimension, std::uint32_t index = 0,
                         std::uint32_t count = 1) const {
    const std::uint32_t salt = dimension.child(picture_seed_.hash).hash;
    const std::uint32_t x = scrambled(reversed(sample_ * count + index), salt);
    // The generator matrix of Sobol's second coordinate is Pascal's triangle, modulo 2.
    std::uint32_t y = x;
    for (unsigned step = 1; step < 32; step *= 2) y ^= (y << step) & ~(~0U / ((1U << step) + 1));
    return {reversed(x), reversed(y), salt};
  }

  // Returns `sobol` as scrambled for each of the group's pixels.
  HWY_INLINE Float2 point(const SobolPoint& sobol, int group) const {
    const Uint flips = mix_bits(keys_[group] ^ sobol.salt);
    const auto to_unit = [](Uint digits) MPITRACE_INLINE_LAMBDA {
      return (to_float(shift_right<9>(reverse_bits(digits))) + 0.5F) * 0x1p-23F;
    };
    return {to_unit(scrambled<Uint>(sobol.x, flips)),
            to_unit(scrambled<Uint>(sobol.y, mix_bits(flips + 1U)))};
  }

 private:
  // Owen-scrambles a bit-reversed value with Laine and Karras's hash (2011), in which only the
  // lower bits decide whether a bit is flipped.
  template <class Word>
  HWY_INLINE static Word scrambled(Word bits, const Word& seed) {
    bits = bits + seed;
    for (const std::uint32_t even : {0x6c50b47cU, 0xb82f1e52U, 0xc7afe638U, 0x8d22f6e6U})
      bits = bits ^ bits * even;
    return bits;
  }

  HWY_INLINE static std::uint32_t reversed(std::uint32_t bits) {
    return first_lane(reverse_bits(Uint(bits)));
  }

  Tile<Uint> keys_{};
  SampleDimension picture_seed_;
  std::uint32_t sample_ = 0;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
