#include <fmt/format.h>
#include <gtest/gtest.h>

#include "common/scene/bounds.h"
#include "tests/support/pictures.h"
#include "tests/support/scenes.h"

namespace mpitrace {
namespace {

std::string bytes_of_rt(std::string_view lines) {
  return bytes_of(scene_of(fmt::format("C 0,0,0 0,0,1 70\n{}", lines)));
}

testing::AssertionResult spans(std::string_view text, Vec3 low, Vec3 high) {
  std::optional<Box> all;
  scene_of(text).for_each([&]<class Shape>(const Shape& shape, ShapeId, const Appearance&) {
    if constexpr (Bounded<Shape>) all = merge(all.value_or(bounds(shape)), bounds(shape));
  });
  const testing::AssertionResult low_is_right = is_near(all.value().low, low);
  return low_is_right ? is_near(all->high, high) : low_is_right;
}

TEST(RtMeaning, TypingHabitsChangeNothing) {
  const std::string clean =
      bytes_of(scene_of("A 0.5 1,2,3\nC 0,0,0 0,0,1 70\nL 1,5,7 0.001\nsp 0,0,5 2 9,9,9\n"));
  for (const char* text :
       {"\tA\t0.5 1,2,3\n\n   C 0,0,0 0,0,1 70\nL 1,5,7 0.001\nsp 0,0,5 2 9,9,9",
        "\ufeffA 0.5 1,2,3\r\nC 0,0,0 0,0,1 70\r\nL 1,5,7 0.001\r\nsp 0,0,5 2 9,9,9\r\n",
        "# сцена\nA 0.5 1,2,3 // 光\nC 0,0,0 0,0,1 70#x\nL 1,5,7 0.001 (a lamp)\nsp 0,0,5 2 9,9,9",
        "A 0.5 1, 2 ,3\nC 0 , 0 , 0 0,0,1 70\nL 1,5,7 0.001 255,255,255\nsp 0,0,5 2 9,9,9",
        "A .5 1,2,3\nC 0,0,0 0,0,42 70\nL +1,5.,007 1e-3\nsp 0,0,5 2 9.0,9,9",
        "SP 0,0,5 2 9,9,9\nl 1,5,7 0.001\nC 0,0,0 0,0,1 70\na 0.5 1,2,3\nR 1920 1080"}) {
    const SceneRead read = read_text(text);
    EXPECT_EQ(read.messages, "") << text;
    EXPECT_EQ(bytes_of(read.scene), clean) << text;
  }
}

TEST(RtMeaning, OtherSpellingsGiveTheSameShape) {
  const std::vector<std::pair<const char*, const char*>> twins = {
      {"cy 1,2,3 0,0,1 9,9,9 2 4", "cy 1,2,3 0,0,1 2 4 9,9,9"},
      {"tri 0,0,1 1,0,1 0,1,1 9,9,9", "tr 0,0,1 1,0,1 0,1,1 9,9,9"},
      {"cb 1,2,3 2 9,9,9", "cu 1,2,3 0,1,0 2 9,9,9"},
      {"py 1,2,3 2 9,9,9", "py 1,2,3 0,1,0 2 2 9,9,9"},
      {"cn 1,2,3 0,1,0 2 3 9,9,9", "co 1,2,3 0,1,0 2 3 9,9,9"},
      {"sp 0,0,5 1 9,9,9 material=m emit=1\nmaterial m emit=3 reflect=0.5",
       "sp 0,0,5 1 9,9,9 reflect=0.5 emit=1"}};
  for (const auto& [one, other] : twins) EXPECT_EQ(bytes_of_rt(one), bytes_of_rt(other)) << one;
}

TEST(RtMeaning, ShapesStandWhereTheFileSays) {
  const std::string camera = "C 0,0,0 0,0,1 70\n";
  EXPECT_TRUE(spans(camera + "sp 1,2,3 4 9,9,9", {-1, 0, 1}, {3, 4, 5}));
  EXPECT_TRUE(spans(camera + "sq 1,2,3 0,0,1 4 9,9,9", {-1, 0, 3}, {3, 4, 3}));
  EXPECT_TRUE(spans(camera + "di 1,2,3 1,0,0 4 9,9,9", {1, 0, 1}, {1, 4, 5}));
  EXPECT_TRUE(spans(camera + "cu 1,2,3 4 9,9,9", {-1, 0, 1}, {3, 4, 5}));
  EXPECT_TRUE(spans(camera + "py 1,2,3 4 7 9,9,9", {-1, 2, 1}, {3, 9, 5}));
  EXPECT_TRUE(spans(camera + "polyhedron 4 0,0,0 1,0,0 0,2,0 0,0,3 9,9,9", {}, {1, 2, 3}));
}

TEST(RtMeaning, TheEditionOrASwitchPlacesCylindersAndCones) {
  const std::string cylinder = " 0,0,0 0,0,1 70\ncy 0,0,0 0,1,0 2 4 9,9,9\n";
  EXPECT_TRUE(spans("c" + cylinder, {-1, 0, -1}, {1, 4, 1}));
  EXPECT_TRUE(spans("C" + cylinder, {-1, -2, -1}, {1, 2, 1}));
  EXPECT_TRUE(spans("C" + cylinder + "set cylinder-origin base", {-1, 0, -1}, {1, 4, 1}));
  EXPECT_EQ(scene_of("c" + cylinder).all<Cylinder>()[0].ends, Ends::kOpen);
  EXPECT_EQ(scene_of("C" + cylinder).all<Cylinder>()[0].ends, Ends::kCapped);
  EXPECT_EQ(scene_of("c" + cylinder + "set cylinder-caps on").all<Cylinder>()[0].ends,
            Ends::kCapped);

  const std::string cone = "C 0,0,0 0,0,1 70\nco 0,0,0 0,1,0 2 4 9,9,9\n";
  EXPECT_TRUE(spans(cone, {-1, 0, -1}, {1, 4, 1}));
  EXPECT_TRUE(spans(cone + "set cone-origin centre", {-1, -2, -1}, {1, 2, 1}));
  EXPECT_TRUE(spans(cone + "set cone-origin base", {-1, -4, -1}, {1, 0, 1}));
}

TEST(RtMeaning, TheFieldOfViewSpansThePicturesEdges) {
  const auto top_right = [](std::string_view lines) {
    return scene_of(fmt::format("R 4 2\n{}", lines)).cameras[0].toward_pixel(3.5, -0.5);
  };
  EXPECT_TRUE(is_near(top_right("C 0,0,0 0,0,1 90"), {1, 0.5, 1}));
  EXPECT_TRUE(is_near(top_right("C 0,0,0 0,0,1 90\nset fov-axis vertical"), {2, 1, 1}));
  EXPECT_TRUE(is_near(top_right("C 0,0,0 0,0,1 90\nset handedness right"), {-1, 0.5, 1}));
  EXPECT_TRUE(is_near(top_right("C 0,0,0 0,-1,0 90"), {1, -1, 0.5}));
  EXPECT_TRUE(is_near(top_right("C 0,0,0 0,1,0 90"), {1, 1, -0.5}));
}

TEST(RtMeaning, AFlagWinsOverASetLine) {
  const std::string text = "C 0,0,0 0,0,1 70\nset depth 9\n";
  EXPECT_EQ(scene_of(text).params.depth, 9);
  EXPECT_EQ(read_text(text, ".rt", with_flags({{"depth", "2"}})).scene.params.depth, 2);
}

}  // namespace
}  // namespace mpitrace
