#include "common/scene/serialization.h"

#include "common/base/archive.h"

namespace mpitrace {

// Transfers a vector whose elements are not trivially copyable.
template <class Archive, class Element>
void transfer_each(Archive& archive, std::vector<Element>& elements, const auto& transfer_element) {
  std::uint64_t count = elements.size();
  transfer(archive, count);
  if constexpr (Archive::is_loading::value) elements.resize(count);
  for (Element& element : elements) transfer_element(element);
}

template <class Archive>
void transfer_shapes(Archive& archive, Shapes& shapes) {
  transfer_each(archive, shapes.blocks, [&](ShapeBlock& block) {
    IndexedTriangles& indexed = block.indexed;
    transfer(archive, block.first_id, block.ids, block.palette, indexed.points, indexed.colours,
             indexed.uvs, indexed.extras, indexed.faces);
    transfer_each(archive, indexed.normal_sets, [&](auto& set) { transfer(archive, set); });
    block.for_each_list([&](auto& list) { transfer(archive, list.shapes, list.tags); });
  });
}

template <class Archive>
void serialize(Archive& archive, PackedFile& file, unsigned /*version*/) {
  ParticleStyle& style = file.style;
  transfer(archive, file.path, file.columns, style.selection.terms, style.radius,
           style.radius_column, style.colour, style.colour_columns, style.colour_map);
  const auto transfer_rules = [&](auto& rules) { transfer(archive, rules); };
  transfer_each(archive, style.radius_rules, transfer_rules);
  transfer_each(archive, style.colour_rules, transfer_rules);
}

template <class Archive>
void serialize(Archive& archive, ParticleSet& set, unsigned /*version*/) {
  transfer(archive, set.count, set.core, set.first_box, set.packed, set.bricks, set.brick_boxes);
  transfer_each(archive, set.chunks, [&](auto& chunk) { transfer(archive, chunk); });
}

template <class Archive>
void serialize(Archive& archive, Scene& scene, unsigned /*version*/) {
  transfer(archive, scene.resolution, scene.crop, scene.params, scene.cameras, scene.keyframe_eyes,
           scene.views, scene.lights, scene.materials, scene.instances, scene.textures,
           scene.texels, scene.image_maps, scene.projected_textures, scene.clips,
           scene.compound_objects);
  transfer_shapes(archive, scene);
  transfer_each(archive, scene.meshes, [&](Mesh& mesh) {
    transfer(archive, mesh.box, mesh.materials, mesh.particles);
    transfer_shapes(archive, mesh);
  });
}

void serialize_scene(const Scene& scene, std::streambuf& sink) {
  boost::archive::binary_oarchive(sink, boost::archive::no_codecvt) << scene;
}

Scene deserialize_scene(std::streambuf& source) {
  Scene scene;
  boost::archive::binary_iarchive(source, boost::archive::no_codecvt) >> scene;
  return scene;
}

std::string serialize_packed_file(const PackedFile& file) { return to_archive(file); }

PackedFile deserialize_packed_file(std::string_view bytes) {
  return from_archive<PackedFile>(bytes);
}

}  // namespace mpitrace
