#include "common/scene/serialization.h"

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/pictures.h"
#include "tests/support/random_scene.h"
#include "tests/support/scenes.h"

namespace mpitrace {
namespace {

TEST(Wire, ASceneArrivesAsItWasSent) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Scene sent = random_scene(seed, 1 + 3 * static_cast<int>(seed), {40, 30});
    std::stringbuf bytes;
    serialize_scene(sent, bytes);
    EXPECT_EQ(count_differences(render_picture(deserialize_scene(bytes)), render_picture(sent)), 0);
  }
}

TEST(Wire, ASceneCutShortIsRefused) {
  std::stringbuf whole;
  serialize_scene(random_scene(1, 5, {}), whole);
  std::stringbuf cut(whole.str().substr(0, whole.str().size() / 2));
  EXPECT_ANY_THROW(deserialize_scene(cut));
}

TEST(Wire, TheBytesFollowWhatDecidesAPixel) {
  const std::string original = bytes_of(random_scene(1, 5, {}));
  EXPECT_EQ(bytes_of(random_scene(1, 5, {})), original);
  const std::vector<void (*)(Scene&)> changes = {
      [](Scene& scene) { ++scene.resolution.width; },
      [](Scene& scene) { ++scene.params.depth; },
      [](Scene& scene) { scene.cameras[0].eye.x += 1e-9; },
      [](Scene& scene) { scene.lights.pop_back(); },
      [](Scene& scene) { scene.materials[2].reflect = 0; },
      [](Scene& scene) { scene.appearances[3].colour.g = 0; },
      [](Scene& scene) { scene.all<Cone>()[1].top_radius = 0.1; }};
  for (const auto change : changes) {
    Scene scene = random_scene(1, 5, {});
    change(scene);
    EXPECT_NE(bytes_of(scene), original);
  }
}

}  // namespace
}  // namespace mpitrace
