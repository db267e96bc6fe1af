#include "master/output/identity.h"

#include <gtest/gtest.h>

#include "common/base/hash.h"
#include "common/formats/input_hash.h"
#include "master/run/describe_settings.h"

namespace mpitrace {
namespace {

std::string hex_of(std::string_view text) { return fmt::format("{:016x}", hash_of(text)); }

// Stored checkpoints and stamps depend on these exact texts, which docs/checkpoints.md specifies.
TEST(Identity, IsTheHashOfTheDocumentedText) {
  InputHash inputs;
  for (const auto& [path, bytes] : {std::pair{"in/a.rt", "scene"},
                                    {"in/z.png", "image"},
                                    {"in/parts/../b.obj", "model"},
                                    {"/maps/c.png", "image"}}) {
    // No link is involved, so each path is its own real path.
    inputs.add_name(path, path);
    inputs.add_contents(path, hash_of(bytes));
  }
  // The scene's own file has an empty name, and the others follow in the order of their names.
  const std::string expected =
      hex_of("rt\n" + hex_of("scene") + " \n" + hex_of("image") + " /maps/c.png\n" +
             hex_of("model") + " b.obj\n" + hex_of("image") + " z.png\n");
  EXPECT_EQ(inputs.hex("rt"), expected);

  Settings settings;
  settings.params.sampling.seed = 3;
  settings.turntable = 9;
  settings.resolution = {4, 2};
  EXPECT_EQ((Identity{expected, without_defaults(picture_settings(settings))}.fingerprint()),
            hex_of(expected + "\nresolution 4x2\nseed 3\nturntable 9\n"));
}

// A checkpoint omits settings at their defaults, so these defaults must never change.
TEST(Identity, TheDefaultsAreThoseOfTheFirstRelease) {
  const NamedValues released = {{"resolution", "1920x1080"},
                                {"crop", "off"},
                                {"camera", "1"},
                                {"gamma", "1"},
                                {"alpha", "off"},
                                {"aov", "off"},
                                {"exr-type", "half"},
                                {"exr-compression", "zips"},
                                {"depth", "5"},
                                {"renderer", "whitted"},
                                {"zbuffer-sort", "on"},
                                {"saturate", "off"},
                                {"shadows", "on"},
                                {"highlights", "phong"},
                                {"samples", "1"},
                                {"adaptive", "0"},
                                {"seed", "0"},
                                {"light-samples", "1"},
                                {"ao-samples", "0"},
                                {"ao-distance", "inf"},
                                {"sky-light", "0,0,0"},
                                {"antialias", "1"},
                                {"fast", "1"},
                                {"frames", "all"},
                                {"turntable", "0"},
                                {"pivot", "auto"},
                                {"fov-axis", "horizontal"},
                                {"handedness", "left"},
                                {"cylinder-origin", "auto"},
                                {"cylinder-caps", "auto"},
                                {"cone-origin", "apex"},
                                {"transparency", "plain"},
                                {"max-surfaces", "2147483647"},
                                {"shadow-filter", "on"},
                                {"planar-fog", "off"},
                                {"light-scale", "1"}};
  EXPECT_EQ(without_defaults(released), NamedValues());
}

TEST(Identity, ASettingOfALaterReleaseIsADifference) {
  EXPECT_EQ(first_difference({{"grain", "2"}}, {}), "grain 2, not none");
}

}  // namespace
}  // namespace mpitrace
