#pragma once

#include "common/scene/textures.h"
#include "worker/kernel/records.h"
#include "worker/shade/angles.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An image in each lane, given by the field that pack_image() makes (see material_records.h).
class ImageLanes {
 public:
  HWY_INLINE ImageLanes(const Texel* texels, const Vec4fLanes& fields)
      : fields_(fields), texels_(texels) {}

  HWY_INLINE Mask present() const { return fields_.xyz.z > 0.0F; }
  HWY_INLINE Float width() const { return fields_.xyz.x; }
  HWY_INLINE Float height() const { return fields_.xyz.y; }

  // Returns the bilinearly filtered colour. The image spans 0 to 1 in u and v, and repeats. At
  // least one lane must have an image.
  Float3 at(Float u, Float v) const {
    const TexelPair columns(u, width());
    const TexelPair rows(v, height());
    // Each row ends with a copy of its first texel, so only v needs to wrap here.
    const Uint stride = (truncate(width()) + 1U) * std::uint32_t{sizeof(Texel)};
    const Uint first = as_bits(fields_.w) + columns.first * std::uint32_t{sizeof(Texel)};
    const Uint next_row = select(equal(rows.first + 1U, truncate(height())), 0U, rows.first + 1U);
    return mix(along_row(first + rows.first * stride, columns.weight),
               along_row(first + next_row * stride, columns.weight), rows.weight);
  }

  // Returns the trilinearly filtered colour of a 2D or 3D image. Here 0 and 1 are the centres of
  // the first and last texels, and `uvw` must lie between them.
  Float3 at_in_grid(const Float3& uvw) const {
    const auto from_edge = [](Float t, Float size) { return ((size - 1.0F) * t + 0.5F) / size; };
    const Float u = from_edge(uvw.x, width());
    const Float v = from_edge(uvw.y, height());
    const Float last_slice = fields_.xyz.z - 1.0F;
    if (!any(last_slice > 0.0F)) return at(u, v);
    const Float position = last_slice * uvw.z;
    const Float before = to_float(truncate(position));
    return mix(slice(before).at(u, v), slice(min(before + 1.0F, last_slice)).at(u, v),
               position - before);
  }

 private:
  HWY_INLINE ImageLanes slice(Float number) const {
    const Uint texels = (truncate(width()) + 1U) * truncate(height()) * truncate(number);
    return {texels_,
            {fields_.xyz, from_bits(as_bits(fields_.w) + texels * std::uint32_t{sizeof(Texel)})}};
  }

  // A position along one axis: the texel before it, and the interpolation weight of the next texel.
  struct TexelPair {
    Uint first;
    Float weight;

    HWY_INLINE TexelPair(Float coordinate, Float size) {
      const Float texels = fraction(coordinate - 0.5F / size) * size;
      first = truncate(min(texels, size - 1.0F));
      weight = texels - to_float(first);
    }
  };

  // Converts a half float that is finite and not negative. Denormals give 0.
  HWY_INLINE static Float from_half(Uint bits) {
    constexpr std::uint32_t kMinNormal = 0x400;
    constexpr std::uint32_t kBiasGap = (127U - 15U) << 23U;
    return select(bits < kMinNormal, 0.0F, from_bits(shift_left<13>(bits) + kBiasGap));
  }

  HWY_INLINE static Float3 colour_of(Float red_green, Float blue) {
    return {from_half(as_bits(red_green) & 0xffffU), from_half(shift_right<16>(as_bits(red_green))),
            from_half(as_bits(blue))};
  }

  // Interpolates between two adjacent texels, which one 16-byte load fetches together.
  HWY_INLINE Float3 along_row(const Uint& offsets, Float weight) const {
    const Vec4fLanes pair = gather_vec4f(texels_, offsets);
    return mix(colour_of(pair.xyz.x, pair.xyz.y), colour_of(pair.xyz.z, pair.w), weight);
  }

  Vec4fLanes fields_;
  const Texel* texels_;
};

// Returns a direction's longitude u, which is 1/2 at -z, and its latitude v, from 0 at -y to 1 at
// +y.
HWY_INLINE Float2 spherical_uv(const Float3& at) {
  return {0.5F + turns_of(-at.z, at.x), 2.0F * turns_of(-at.y, sqrt(at.x * at.x + at.z * at.z))};
}

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
