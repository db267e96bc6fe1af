#pragma once

#include <algorithm>

#include "common/scene/material.h"
#include "common/scene/uv_mapping.h"
#include "worker/kernel/geometry.h"

// Writes the fields that the records of bricks and of loose shapes have in common (see geometry.h).
namespace mpitrace {

inline Vec4f pack_appearance(const Appearance& appearance, std::uint32_t flags = 0) {
  return make_vec4f(appearance.colour, std::bit_cast<float>(appearance.material | flags));
}

// `record` points at field 0, and `appearance` is the offset of the shape's appearance.
inline void write_tag(Vec4f* record, ShapeId id, std::uint32_t appearance) {
  record[kTagField] = make_words({0, 0, static_cast<std::uint32_t>(id), appearance});
}

// The tag must have been written.
inline void write_uv_mapping(Vec4f* record, const UvMapping& mapping, const KernelSpace& space) {
  std::ranges::copy(pack_affine(mapping.map * space.to_scene()), record + kUvMapField);
  record[kTagField].y = std::bit_cast<float>(mapping.wrap);
}

}  // namespace mpitrace
