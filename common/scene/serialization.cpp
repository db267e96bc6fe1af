#include "common/scene/serialization.h"

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>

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
             indexed.uvs, indexed.faces);
    transfer_each(archive, indexed.normal_sets, [&](auto& set) { transfer(archive, set); });
    block.for_each_list([&](auto& list) { transfer(archive, list.shapes, list.tags); });
  });
}

template <class Archive>
void serialize(Archive& archive, Scene& scene, unsigned /*version*/) {
  transfer(archive, scene.resolution, scene.crop, scene.params, scene.cameras, scene.keyframe_eyes,
           scene.views, scene.lights, scene.materials, scene.instances, scene.textures,
           scene.texels, scene.projected_textures, scene.clips, scene.compound_objects);
  transfer_shapes(archive, scene);
  transfer_each(archive, scene.meshes, [&](Mesh& mesh) {
    transfer(archive, mesh.box, mesh.materials);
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

}  // namespace mpitrace
