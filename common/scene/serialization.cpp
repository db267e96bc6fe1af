#include "common/scene/serialization.h"

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>

#include "common/base/archive.h"

namespace mpitrace {

template <class Archive>
void transfer_shapes(Archive& archive, Shapes& shapes) {
  transfer(archive, shapes.appearances, shapes.uv_maps, shapes.vertex_colours);
  std::apply([&](auto&... lists) { transfer(archive, lists...); }, shapes.lists);
}

template <class Archive>
void serialize(Archive& archive, Scene& scene, unsigned /*version*/) {
  transfer(archive, scene.resolution, scene.crop, scene.params, scene.cameras, scene.views,
           scene.lights, scene.materials, scene.instances, scene.textures, scene.texels,
           scene.projected_textures, scene.clips, scene.same_object_as_previous);
  transfer_shapes(archive, scene);
  std::uint64_t meshes = scene.meshes.size();
  transfer(archive, meshes);
  if constexpr (Archive::is_loading::value) scene.meshes.resize(meshes);
  for (Mesh& mesh : scene.meshes) {
    transfer(archive, mesh.box, mesh.materials);
    transfer_shapes(archive, mesh);
  }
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
