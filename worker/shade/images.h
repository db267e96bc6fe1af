#pragma once

#include "common/scene/textures.h"
#include "worker/kernel/records.h"
#include "worker/shade/angles.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An pack_image() in each lane.
class ImageLanes {
 public:
  HWY_INLINE ImageLanes(const Texel* texels, const Vec4fLanes& fields)
      : fields_(fields), texels_(texels) {}

  HWY_INLINE Mask present() const { return fields_.xyz.z > 0.0F; }
  HWY_INLINE Float width() const { return fields_.xyz.x; }
  HWY_INLINE Float height() const { return fields_.xyz.y; }

  // Blends the four nearest texels. The image repeats, with a unit for its width and its height.
  // At least one lane must have an image.
  Float3 at(Float u, Float v) const {
    const Between columns(u, width());
    const Between rows(v, height());
    const Uint stride = (truncate(width()) + 1U) * std::uint32_t{sizeof(Texel)};
    const Uint first = as_bits(fields_.w) + columns.first * std::uint32_t{sizeof(Texel)};
    const Uint next_row = select(equal(rows.first + 1U, truncate(height())), 0U, rows.first + 1U);
    return mix(along_row(first + rows.first * stride, columns.share),
               along_row(first + next_row * stride, columns.share), rows.share);
  }

 private:
  struct Between {
    Uint first;
    Float share;

    HWY_INLINE Between(Float place, Float size) {
      const Float texels = fraction(place - 0.5F / size) * size;
      first = truncate(min(texels, size - 1.0F));
      share = texels - to_float(first);
    }
  };

  // Denormal ones give 0.
  HWY_INLINE static Float from_half(Uint bits) {
    constexpr std::uint32_t kMinNormal = 0x400;
    constexpr std::uint32_t kBiasGap = (127U - 15U) << 23U;
    return select(bits < kMinNormal, 0.0F, from_bits(shift_left<13>(bits) + kBiasGap));
  }

  HWY_INLINE static Float3 colour_of(Float red_green, Float blue) {
    return {from_half(as_bits(red_green) & 0xffffU), from_half(shift_right<16>(as_bits(red_green))),
            from_half(as_bits(blue))};
  }

  // Two texels make a row.
  HWY_INLINE Float3 along_row(const Uint& offsets, Float share) const {
    const Vec4fLanes two = gather_vec4f(texels_, offsets);
    return mix(colour_of(two.xyz.x, two.xyz.y), colour_of(two.xyz.z, two.w), share);
  }

  Vec4fLanes fields_;
  const Texel* texels_;
};

// A direction's longitude, which is 1/2 at -z, and its latitude from the pole at -y.
HWY_INLINE Float2 on_globe(const Float3& at) {
  return {0.5F + turns_of(-at.z, at.x), 2.0F * turns_of(-at.y, sqrt(at.x * at.x + at.z * at.z))};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
