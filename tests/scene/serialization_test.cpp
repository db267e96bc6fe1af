#include "common/scene/serialization.h"

#include <gtest/gtest.h>

#include <cstring>
#include <sstream>

#include "tests/support/pictures.h"
#include "tests/support/random_scene.h"
#include "tests/support/scenes.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

Scene round_trip(const Scene& scene) {
  std::stringbuf bytes;
  serialize_scene(scene, bytes);
  return deserialize_scene(bytes);
}

// Renders the scene's last view, and returns the bits of all its channels.
std::vector<std::uint32_t> bits_of_last_view(const Scene& scene) {
  const std::vector<float> values =
      render_view(scene, scene.views.at(scene.views.size() - 1)).pixels.values;
  std::vector<std::uint32_t> bits(values.size());
  std::memcpy(bits.data(), values.data(), values.size() * sizeof(float));
  return bits;
}

Scene small_scene(const std::filesystem::path& path) {
  SceneRead read = read_file(
      path,
      with_flags({{"resolution", "48x27"}, {"samples", "2"}, {"aov", "depth,normal,albedo,id"}}));
  EXPECT_FALSE(read.failed) << read.messages;
  return std::move(read.scene);
}

TEST(Serialization, EveryShippedSceneRendersTheSameFromItsCopy) {
  bool has_instances = false;
  bool has_textures = false;
  bool has_frames = false;
  for (const auto& entry : std::filesystem::directory_iterator(MPITRACE_SCENES)) {
    if (!entry.is_regular_file()) continue;
    const Scene scene = small_scene(entry.path());
    const Scene copy = round_trip(scene);
    EXPECT_TRUE(bits_of_last_view(copy) == bits_of_last_view(scene)) << entry.path();
    EXPECT_TRUE(bytes_of(copy) == bytes_of(scene)) << entry.path();
    has_instances |= !copy.instances.empty() && !copy.meshes.empty();
    has_textures |= !copy.textures.empty();
    has_frames |= copy.views.at(0).is_frame();
  }
  EXPECT_TRUE(has_instances);
  EXPECT_TRUE(has_textures);
  EXPECT_TRUE(has_frames);
}

// No shipped scene has a clip plane.
TEST(Serialization, ClipPlanesAndVertexColoursArrive) {
  const std::string texture =
      " Texture Ambient 0.5 Diffuse 0.5 Specular 0 Opacity 1 Color 1 1 1 TexFunc 0 ";
  const TempFolder folder;
  const Scene scene = small_scene(folder.write(
      "a.dat",
      "Begin_Scene Resolution 48 27 Camera Zoom 1 Aspectratio 1 Antialiasing 0 Raydepth 4 "
      "Center 0 0 -4 Viewdir 0 0 1 Updir 0 1 0 End_Camera "
      "Directional_Light Direction 0 -1 1 Color 1 1 1 "
      "Start_ClipGroup NumPlanes 1  0 1 0 0.3  Sphere Center -1 0 0 Rad 1" +
          texture +
          "End_ClipGroup VCSTri V0 0 -1 0 V1 2 -1 0 V2 1 1 0 N0 0 0 -1 N1 0 0 -1 N2 0 0 -1 "
          "C0 1 0 0 C1 0 1 0 C2 0 0 1" +
          texture + "End_Scene"));
  const Scene copy = round_trip(scene);
  EXPECT_EQ(copy.clips.size(), 1U);
  EXPECT_EQ(copy.blocks.at(0).indexed.colours.size(), 3U);
  EXPECT_TRUE(bits_of_last_view(copy) == bits_of_last_view(scene));
}

TEST(Serialization, AnInstancedMeshKeepsItsUvMappingAndVertexColours) {
  const TempFolder folder;
  // Enough triangles and instances keep the mesh from being copied into the scene.
  std::string model = "v -1 -1 0 1 0 0\nv 1 -1 0 0 1 0\nv 0 1 0 0 0 1\nvt 0 0\nvt 3 0\nvt 0 5\n";
  for (int i = 0; i < 1100; ++i) model += "f 1/1 2/2 3/3\n";
  folder.write("a.obj", model);
  std::string text = "A 1 255,255,255\nC 0,0,-3 0,0,1 70\nL 0,0,-5 1 255,255,255\n";
  for (int i = 0; i < 100; ++i)
    text += fmt::format("mesh a.obj {},0,0 0,0,0 255,255,255 checks=90,90,90\n", 2 * i);
  const Scene scene = small_scene(folder.write("a.rt", text));
  const Scene copy = round_trip(scene);
  ASSERT_EQ(copy.meshes.size(), 1U);
  const IndexedTriangles& triangles = copy.meshes[0].blocks.at(0).indexed;
  EXPECT_EQ(triangles.faces.size(), 1100U);
  EXPECT_EQ(triangles.uvs.size(), 3U);
  EXPECT_EQ(triangles.colours.size(), 3U);
  EXPECT_TRUE(bits_of_last_view(copy) == bits_of_last_view(scene));
}

TEST(Serialization, EveryKindOfShapeArrives) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Scene sent = random_scene(seed, 1 + 3 * static_cast<int>(seed), {40, 30});
    EXPECT_EQ(count_differences(render_picture(round_trip(sent)), render_picture(sent)), 0);
  }
}

TEST(Serialization, ASceneCutShortIsRefused) {
  std::stringbuf whole;
  serialize_scene(random_scene(1, 5, {}), whole);
  std::stringbuf cut(whole.str().substr(0, whole.str().size() / 2));
  EXPECT_ANY_THROW(deserialize_scene(cut));
}

TEST(Serialization, TheBytesFollowWhatDecidesAPixel) {
  const std::string original = bytes_of(random_scene(1, 5, {}));
  EXPECT_EQ(bytes_of(random_scene(1, 5, {})), original);
  const std::vector<void (*)(Scene&)> changes = {
      [](Scene& scene) { ++scene.resolution.width; },
      [](Scene& scene) { ++scene.params.depth; },
      [](Scene& scene) { scene.cameras[0].eye.x += 1e-9; },
      [](Scene& scene) { scene.lights.pop_back(); },
      [](Scene& scene) { scene.materials[2].reflect = 0; },
      [](Scene& scene) { scene.blocks[0].palette[3].colour.g = 0; },
      [](Scene& scene) { scene.blocks[0].list<Cone>().shapes[1].top_radius = 0.1; }};
  for (const auto change : changes) {
    Scene scene = random_scene(1, 5, {});
    change(scene);
    EXPECT_NE(bytes_of(scene), original);
  }
}

}  // namespace
}  // namespace mpitrace
