#include <gtest/gtest.h>

#include "tests/support/jumble.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"
#include "worker/render/tracer.h"

namespace mpitrace {
namespace {

TEST(SamePixels, OnEveryInstructionSet) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Scene scene = jumble(seed, 2 << seed, {97, 61});
    const Photo scalar = photograph(scene, Isa::kScalar);
    EXPECT_GT(scalar.rays.reflect, 0U);
    for (const Isa isa : available_isas()) {
      const Photo photo = photograph(scene, isa);
      EXPECT_EQ(count_differences(photo, scalar), 0) << name_of(isa) << ", seed " << seed;
      EXPECT_EQ(photo.rays.total(), scalar.rays.total());
    }
  }
}

TEST(SamePixels, HoweverThePictureIsCut) {
  const Scene scene = jumble(3, 100, {150, 70});
  const Photo whole = photograph(scene);
  const auto tracer = make_tracer(scene, scene.cameras[0], Isa::kAuto, 2);
  const auto context = tracer->make_context();
  Random random(4);
  Photo pieced;
  pieced.pixels.reshape(150, {0, 70});
  for (Rows rows; rows.end() < 70;) {
    rows = {rows.end(), std::min(random.whole(1, 12), 70 - rows.end())};
    const int cut = random.whole(1, 149);
    context->render({cut, 150 - cut, rows}, pieced.pixels);
    context->render({0, cut, rows}, pieced.pixels);
  }
  EXPECT_EQ(count_differences(pieced, whole), 0);
}

// The z-buffer uses no BVH, so this also holds the BVH against a search of all shapes.
TEST(SamePixels, ByZBufferAndByRayCasting) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Scene scene = jumble(seed, 1 << seed, {131, 77});
    scene.rules.renderer = Renderer::kRaycast;
    const Photo cast = photograph(scene);
    scene.rules.renderer = Renderer::kZbuffer;
    for (const Toggle sort : {Toggle::kOn, Toggle::kOff}) {
      scene.rules.zbuffer_sort = sort;
      for (const Isa isa : available_isas()) {
        EXPECT_EQ(count_differences(photograph(scene, isa), cast), 0) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace mpitrace
