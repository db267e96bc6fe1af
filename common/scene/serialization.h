#pragma once

#include <boost/serialization/binary_object.hpp>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "common/scene/scene.h"

namespace mpitrace {

template <class Field>
inline constexpr bool kIsPlainList = false;
template <class Element>
inline constexpr bool kIsPlainList<std::vector<Element>> = std::is_trivially_copyable_v<Element>;

// Plain data, and lists of it, travel as raw bytes: four times faster than field by field.
template <class Archive, class Field>
void transfer_one(Archive& archive, Field& field) {
  using boost::serialization::make_binary_object;
  if constexpr (std::is_trivially_copyable_v<Field>) {
    archive& make_binary_object(&field, sizeof field);
  } else if constexpr (kIsPlainList<Field>) {
    std::uint64_t count = field.size();
    archive& count;
    if constexpr (Archive::is_loading::value) field.resize(count);
    archive& make_binary_object(field.data(), count * sizeof(typename Field::value_type));
  } else {
    archive& field;
  }
}

// Saves or loads the fields, as the archive does.
template <class Archive, class... Fields>
void transfer(Archive& archive, Fields&... fields) {
  (transfer_one(archive, fields), ...);
}

template <class Archive>
void transfer_shapes(Archive& archive, Shapes& shapes) {
  transfer(archive, shapes.paints, shapes.charts, shapes.blends);
  std::apply([&](auto&... lists) { transfer(archive, lists...); }, shapes.lists);
}

template <class Archive>
void serialize(Archive& archive, Scene& scene, unsigned /*version*/) {
  transfer(archive, scene.resolution, scene.crop, scene.rules, scene.cameras,
           scene.animation.first_frame, scene.animation.cameras, scene.lights, scene.materials,
           scene.placements, scene.textures, scene.texels, scene.clips, scene.sequels);
  transfer_shapes(archive, scene);
  std::uint64_t meshes = scene.meshes.size();
  transfer(archive, meshes);
  if constexpr (Archive::is_loading::value) scene.meshes.resize(meshes);
  for (Mesh& mesh : scene.meshes) {
    transfer(archive, mesh.box, mesh.materials);
    transfer_shapes(archive, mesh);
  }
}

}  // namespace mpitrace
