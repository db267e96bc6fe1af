#include <gtest/gtest.h>

#include "tests/support/messages.h"
#include "tests/support/pictures.h"

namespace mpitrace {
namespace {

// A sphere's numbers are its centre, its colour, its radius, and kd, ks, kt, kl and ir.
std::string contest_header(int size, int count, std::string_view spheres) {
  return fmt::format(
      "#define DEPTH 3\n#define SIZE {}\n#define AOV 90\n#define NSPHERE {}\n"
      "AMBIENT = {{.1, .1, .1}};\nSPHERE = {{{}}};\n",
      size, count, spheres);
}

TEST(Contest, RaysPassThroughPixelCornersOfAHalvedSize) {
  const Camera camera = scene_of(contest_header(31, 0, ""), ".h").cameras[0];
  EXPECT_TRUE(is_near(camera.toward_pixel(15, 15), {0, 1, 0}));
  EXPECT_TRUE(is_near(camera.toward_pixel(0, 0), {-1, 1, 1}));
}

TEST(Contest, ALuminousSphereIsSeenAndLightsOthers) {
  const std::string lamp = "0,-5,0, 1,1,1, 1, 0,0,0,3,1";
  const std::string ball = "0,5,0, 1,.5,0, 1, .5,0,0,0,1,";
  const Rendering lit = render_picture(contest_header(2, 2, ball + lamp), ".h");
  EXPECT_TRUE(is_near(lit.at(1, 1), Vec3{1, 0.5, 0} * (0.5 * (0.1 + 3))));
  EXPECT_TRUE(is_near(lit.at(0, 0), grey(0.1)));
  const Rendering seen = render_picture(contest_header(2, 1, "0,5,0, 1,1,1, 1, 0,0,0,3,1"), ".h");
  EXPECT_TRUE(is_near(seen.at(1, 1), grey(3)));
}

TEST(Contest, TypingHabitsChangeNothing) {
  const std::string loose =
      "\xef\xbb\xbf/* a\r\nscene */\r\n#ifndef RAY_H\r\n# define NSPHERE (1) // one\r\n"
      "#define AOV 90.\r\n#define SIZE 8\r\n#define DEPTH 3\r\n"
      "SPHERE={{0,5,0},{1,1,1},1.f,1,0,0,0,1,};AMBIENT={.1,.1,.1};\r\n#endif";
  EXPECT_EQ(bytes_of(scene_of(loose, ".h")),
            bytes_of(scene_of(contest_header(8, 1, "0,5,0,1,1,1,1,1,0,0,0,1"), ".h")));
}

TEST(Contest, NamesTheLineAndCauseOfEachFault) {
  const auto read = [](const char* ball) { return read_text(contest_header(8, 1, ball), ".h"); };
  EXPECT_TRUE(says(read("0,5,0"), 6, "error", "NSPHERE is 1"));
  EXPECT_TRUE(says(read("0,5,0,1,1,1,-1,1,0,0,0,1"), 6, "error", "radius"));
  EXPECT_TRUE(says(read("0,5 0,1,1,1,1,1,0,0,0,1"), 6, "error", "comma"));
  EXPECT_TRUE(says(read_text("\n/* open", ".h"), 2, "error", "never closed"));
}

}  // namespace
}  // namespace mpitrace
