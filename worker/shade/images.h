#pragma once

#include "worker/kernel/records.h"
#include "worker/shade/angles.h"
#include "worker/shade/built_scene.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// An image in each lane: the levels of one MIP map.
class ImageLanes {
 public:
  using Wrap = ImageLookup::Wrap;

  // Every lane's level must exist.
  HWY_INLINE ImageLanes(const BuiltScene& built, TextureNumber mip_map, const Uint& levels)
      : fields_(AnyRecords(&built.images[mip_map], shift_left<kKindBits>(levels), ~no_lanes())
                    .field(0)),
        texels_(&built.texels[built.textures[mip_map].first_texel]) {}

  HWY_INLINE Float width() const { return fields_.xyz.x; }
  HWY_INLINE Float height() const { return fields_.xyz.y; }

  // Returns the bilinearly filtered colour, with alpha in w. The image spans 0 to 1 in u and v. The
  // `nearest` lanes get one texel's value.
  HWY_INLINE Vec4fLanes at(Float u, Float v, std::array<Wrap, 2> wraps, Mask nearest) const {
    const TexelPair columns(u, width(), wraps[0], nearest);
    const TexelPair rows(v, height(), wraps[1], nearest);
    // Each row ends with a copy of its first texel, so only v needs to wrap here.
    const Uint stride = (truncate(width()) + 1U) * std::uint32_t{sizeof(Texel)};
    const Uint first = as_bits(fields_.w) + columns.first * std::uint32_t{sizeof(Texel)};
    const Uint next_row = select(equal(rows.first + 1U, truncate(height())), 0U, rows.first + 1U);
    return mix(along_row(first + rows.first * stride, columns.weight),
               along_row(first + next_row * stride, columns.weight), rows.weight);
  }

  // Returns the colour of an image that repeats.
  Float3 at(Float u, Float v) const {
    return at(u, v, {Wrap::kRepeat, Wrap::kRepeat}, no_lanes()).xyz;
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
    ImageLanes image = *this;
    image.fields_.w = from_bits(as_bits(fields_.w) + texels * std::uint32_t{sizeof(Texel)});
    return image;
  }

  // A position along one axis: the texel before it, and the interpolation weight of the next texel.
  struct TexelPair {
    Uint first;
    Float weight;

    HWY_INLINE TexelPair(Float coordinate, Float size, Wrap wrap, Mask nearest) {
      if (wrap == Wrap::kMirror) coordinate = 1.0F - abs(2.0F * fraction(0.5F * coordinate) - 1.0F);
      const Float texels = wrap == Wrap::kRepeat
                               ? fraction(coordinate - 0.5F / size) * size
                               : min(max(coordinate * size - 0.5F, 0.0F), size - 1.0F);
      first = truncate(min(texels, size - 1.0F));
      weight = texels - to_float(first);
      weight = select(nearest, select(weight < 0.5F, 0.0F, 1.0F), weight);
    }
  };

  // Converts a half float that is finite and not negative. Denormals give 0.
  HWY_INLINE static Float from_half(Uint bits) {
    constexpr std::uint32_t kMinNormal = 0x400;
    constexpr std::uint32_t kBiasGap = (127U - 15U) << 23U;
    return select(bits < kMinNormal, 0.0F, from_bits(shift_left<13>(bits) + kBiasGap));
  }

  HWY_INLINE static Vec4fLanes texel_of(Float red_green, Float blue_alpha) {
    return {
        {from_half(as_bits(red_green) & 0xffffU), from_half(shift_right<16>(as_bits(red_green))),
         from_half(as_bits(blue_alpha) & 0xffffU)},
        from_half(shift_right<16>(as_bits(blue_alpha)))};
  }

  // Interpolates between two adjacent texels, which one 16-byte load fetches together.
  HWY_INLINE Vec4fLanes along_row(const Uint& offsets, Float weight) const {
    const Vec4fLanes pair = gather_vec4f(texels_, offsets);
    return mix(texel_of(pair.xyz.x, pair.xyz.y), texel_of(pair.xyz.z, pair.w), weight);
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
