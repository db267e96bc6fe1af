#include <gtest/gtest.h>

#include "tests/support/messages.h"
#include "tests/support/pictures.h"

namespace mpitrace {
namespace {

// The pixels' centres fall on the whole numbers from -2 to 2 of the plane z = 0.
std::string nff_scene(std::string_view records) {
  return fmt::format(
      "v\nfrom 0 0 2\nat 0 0 0\nup 0 1 0\nangle 90\nhither 0.5\nresolution 5 5\n"
      "l 0 0 1e9\n{}",
      records);
}

TEST(Nff, AConcavePolygonLeavesItsNotchOpen) {
  const Rendering rendering = render_picture(
      nff_scene(
          "p 8 -1.5 -1.5 0 1.5 -1.5 0 1.5 1.5 0 .5 1.5 0 .5 -.5 0 -.5 -.5 0 -.5 1.5 0 -1.5 1.5 0"),
      ".nff");
  const std::array<std::string_view, 5> rows = {".....", ".#.#.", ".#.#.", ".###.", "....."};
  EXPECT_EQ(rendering.count([&](int x, int y) {
    return !is_near(rendering.at(x, y), grey(rows[y][x] == '#' ? 1 : 0));
  }),
            0);
}

TEST(Nff, APatchBlendsItsNormals) {
  const Rendering rendering =
      render_picture(nff_scene("pp 3 -1 -1 0 0 0 1  2 -1 0 1 0 0  -1 2 0 0 0 1"), ".nff");
  // Ambient light gives 0.5, and the light gives 0.5 times the z of the blended normal.
  EXPECT_TRUE(is_near(rendering.middle(), grey(0.5 + 0.5 * 2 / std::sqrt(5))));
}

TEST(Nff, LightsWithoutAColourShareTheirIntensity) {
  const Scene scene = scene_of(nff_scene("l 0 0 1\nl 0 0 2\nl 0 0 3 .1 .2 .3"), ".nff");
  EXPECT_EQ(scene.params.ambient, Rgb::grey(0.25F));
  EXPECT_EQ(scene.lights[0].colour, Rgb::grey(0.25F));
  EXPECT_EQ(scene.lights[3].colour, (Rgb{0.1F, 0.2F, 0.3F}));
}

TEST(Nff, ConesHaveNoCapsAndHitherClips) {
  EXPECT_EQ(render_picture(nff_scene("c 0 0 0 .3 0 0 -1 .2"), ".nff").rays.eye_hits, 0U);
  EXPECT_EQ(render_picture(nff_scene("s 0 0 1.8 .1"), ".nff").rays.eye_hits, 0U);
  // A sphere with a negative radius is drawn too.
  EXPECT_EQ(render_picture(nff_scene("s 0 0 1.3 -.1"), ".nff").rays.eye_hits, 1U);
}

TEST(Nff, ATransmitterAlwaysReflectsToo) {
  const RayCounts rays =
      render_picture(nff_scene("f 1 1 1 0 0 1 1 1.5\np 3 -.5 -.5 0 .5 -.5 0 0 .5 0"), ".nff").rays;
  EXPECT_EQ(rays.reflect, 1U);
  EXPECT_EQ(rays.refract, 1U);
}

TEST(Nff, RecordsWrapFreely) {
  EXPECT_EQ(bytes_of(scene_of(nff_scene("C\r\n0 0 0 1 # base\r\n\t0 0\r\n1 .5 s 0 0 0 1"), ".nff")),
            bytes_of(scene_of(nff_scene("c 0 0 0 1 0 0 1 0.5\ns 0 0 0 1\n"), ".nff")));
}

TEST(Nff, NamesTheLineAndCauseOfEachFault) {
  const auto read = [](const char* records) { return read_text(nff_scene(records), ".nff"); };
  EXPECT_TRUE(says(read("s 0 0 0\ns 0 0 0 1"), 9, "error", "radius is missing"));
  EXPECT_TRUE(says(read("s 0 0 0 1 2"), 9, "error", "too many"));
  EXPECT_TRUE(says(read("p 2000000000 0 0 0"), 9, "error", "limit"));
  EXPECT_TRUE(says(read("torus 1 2"), 9, "error", "'torus'"));
  EXPECT_TRUE(says(read_text("s 0 0 0 1", ".nff"), 1, "error", "no viewpoint"));
}

}  // namespace
}  // namespace mpitrace
