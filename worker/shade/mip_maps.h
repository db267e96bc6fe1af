#pragma once

#include "worker/shade/images.h"
#include "worker/shade/power.h"

HWY_BEFORE_NAMESPACE();
namespace mpitrace::HWY_NAMESPACE {

// The ellipse in an image that each ray covers, by its centre and two conjugate diameters. The
// image spans 0 to 1.
struct ImageFootprint {
  Float2 centre;
  std::array<Float2, 2> diameters;
};

// Averages an image over footprints, by trilinear lookups in a row along each one's longer
// diameter, as in Feline (McCormack, Perry, Farkas and Jouppi, 1999).
class MipFilter {
 public:
  HWY_INLINE MipFilter(const BuiltScene& built, const ImageLookup& lookup,
                       const ImageFootprint& footprint, Mask lanes)
      : centre_(footprint.centre),
        built_(built),
        lookup_(lookup),
        width_(static_cast<float>(built.textures[lookup.image].width)),
        height_(static_cast<float>(built.textures[lookup.image].height)),
        coarsest_(static_cast<float>(built.textures[lookup.image].levels - 1)) {
    const auto& [first, second] = footprint.diameters;
    const auto squared_texels = [&](const Float2& step) MPITRACE_INLINE_LAMBDA {
      return step.x * step.x * (width_ * width_) + step.y * step.y * (height_ * height_);
    };
    const Mask first_is_longer = squared_texels(first) > squared_texels(second);
    longer_ = {select(first_is_longer, first.x, second.x),
               select(first_is_longer, first.y, second.y)};
    length_ = select(lanes, max(sqrt(squared_texels(longer_)), 1.0F), 1.0F);
    const Float area = abs(first.x * second.y - first.y * second.x) * (width_ * height_);
    breadth_ = select(lanes, max(area / length_, 1.0F), 1.0F);
  }

  // Returns the mean colour, with alpha in w.
  HWY_NOINLINE Vec4fLanes mean() const {
    // A footprint that is only a little longer than broad gets no further lookup.
    const Float taps = to_float(truncate(min(max(length_ / breadth_ + 0.7F, 1.0F), kMaxTaps)));
    const Float level = level_for(max(breadth_, length_ / taps));
    if (!any(taps > 1.0F)) return at(centre_, level);
    const Float share = 1.0F / taps;
    Vec4fLanes sum{all3(0.0F), 0.0F};
    for (Float tap = 0.5F; any(tap < taps); tap = tap + 1.0F) {
      const Float along = tap * share - 0.5F;
      const Vec4fLanes value = at({select(taps > 1.0F, centre_.x + longer_.x * along, centre_.x),
                                   select(taps > 1.0F, centre_.y + longer_.y * along, centre_.y)},
                                  level);
      sum = select(tap < taps, {sum.xyz + value.xyz, sum.w + value.w}, sum);
    }
    return {sum.xyz * share, sum.w * share};
  }

  // Returns the slopes of the mean of r, g and b along both axes, as central differences.
  HWY_NOINLINE Float2 slopes() const {
    const Float texels = max(breadth_, 0.5F * length_);
    const Float level = level_for(texels);
    const auto slope = [&](Float du, Float dv, float size) {
      const Float3 rise = at({centre_.x + du, centre_.y + dv}, level).xyz -
                          at({centre_.x - du, centre_.y - dv}, level).xyz;
      // The 6 divides by three channels, and by the two steps between the samples.
      return (rise.x + rise.y + rise.z) * (size / 6) / texels;
    };
    return {slope(texels / width_, 0.0F, width_), slope(0.0F, texels / height_, height_)};
  }

 private:
  static constexpr float kMaxTaps = 8;

  // Returns the level at which a texel is as wide as so many of the finest.
  HWY_INLINE Float level_for(Float texels) const {
    return any(texels > 1.0F) ? min(max(log2(texels), 0.0F), coarsest_) : 0.0F;
  }

  HWY_NOINLINE Vec4fLanes at(const Float2& point, const Float& level) const {
    const Uint finer = truncate(level);
    const Mask nearest = lookup_.nearest == Toggle::kOn ? equal(finer, 0U) : no_lanes();
    const Vec4fLanes value =
        ImageLanes(built_, lookup_.image, finer).at(point.x, point.y, lookup_.wraps, nearest);
    const Float weight = level - to_float(finer);
    if (!any(weight > 0.0F)) return value;
    const ImageLanes coarser(built_, lookup_.image, truncate(min(level + 1.0F, coarsest_)));
    return mix(value, coarser.at(point.x, point.y, lookup_.wraps, no_lanes()), weight);
  }

  Float2 centre_;
  Float2 longer_;
  // These two count the finest level's texels, and are at least 1.
  Float length_;
  Float breadth_;
  const BuiltScene& built_;
  const ImageLookup& lookup_;
  float width_;
  float height_;
  float coarsest_;
};

}  // namespace mpitrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
