#include "common/protocol/wire.h"

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/jumble.h"
#include "tests/support/pictures.h"

namespace mpitrace {
namespace {

TEST(Wire, AJobArrivesAsItWasSent) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Job sent{jumble(seed, 1 + 3 * static_cast<int>(seed), {40, 30}), {}, Isa::kSse4, 3};
    sent.encoding.formats = {ImageFormat::kPng, ImageFormat::kAp};
    std::stringbuf bytes;
    save_job(sent, bytes);
    const Job received = load_job(bytes);
    EXPECT_EQ(received.isa, sent.isa);
    EXPECT_EQ(received.threads, sent.threads);
    EXPECT_EQ(received.encoding.formats, sent.encoding.formats);
    EXPECT_EQ(count_differences(photograph(received.scene), photograph(sent.scene)), 0);
  }
}

TEST(Wire, AJobCutShortIsRefused) {
  std::stringbuf whole;
  save_job({jumble(1, 5, {}), {}}, whole);
  std::stringbuf cut(whole.str().substr(0, whole.str().size() / 2));
  EXPECT_ANY_THROW(load_job(cut));
}

TEST(Wire, TheFingerprintFollowsWhatDecidesAPixel) {
  const std::string original = fingerprint(jumble(1, 5, {}));
  EXPECT_EQ(fingerprint(jumble(1, 5, {})), original);
  const std::vector<void (*)(Scene&)> changes = {
      [](Scene& scene) { ++scene.resolution.width; },
      [](Scene& scene) { ++scene.rules.depth; },
      [](Scene& scene) { scene.cameras[0].eye.x += 1e-9; },
      [](Scene& scene) { scene.lights.pop_back(); },
      [](Scene& scene) { scene.materials[2].reflect = 0; },
      [](Scene& scene) { scene.paints[3].colour.g = 0; },
      [](Scene& scene) { scene.all<Cone>()[1].top_radius = 0.1; }};
  for (const auto change : changes) {
    Scene scene = jumble(1, 5, {});
    change(scene);
    EXPECT_NE(fingerprint(scene), original);
  }
}

}  // namespace
}  // namespace mpitrace
