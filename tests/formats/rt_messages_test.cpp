#include <gmock/gmock.h>

#include "tests/support/messages.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

using testing::HasSubstr;

// The line becomes the fifth of a valid scene.
SceneRead read_rt_line(std::string_view line, const ReadOptions& options = {}) {
  return read_text(
      fmt::format("R 8 8\nA 0.2 9,9,9\nC 0,0,0 0,0,1 70\nL 0,5,0 0.5\n{}\nsp 0,0,5 1 9,9,9\n",
                  line),
      ".rt", options);
}

TEST(RtMessages, EachErrorNamesItsLineAndCause) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"sp 0,0,0 1s0 1,1,1", "'1s0'"},
      {"sp 5,-20-50 1 1,1,1", "'5,-20-50'"},
      {"sp 0,0.1.0,0 1 1,1,1", "'0,0.1.0,0'"},
      {"sp 0,0,0 1 255,,255", "'255,,255'"},
      {"sp 0,0,0 nan 1,1,1", "'nan'"},
      {"sp 0,0,inf 1 1,1,1", "the centre"},
      {"sp 0,0,0 1,5 1,1,1", "decimals with a point"},
      {"sp 0,0,1e99 1 1,1,1", "limit"},
      {"sp 0,0,0 1", "colour is missing"},
      {"pl 0,0,0", "normal is missing"},
      {"tr 0,0,0 1,0,0 0,1,0", "colour is missing"},
      {"sp 0,0,0 -1 1,1,1", "negative"},
      {"cy 0,0,0 0,1,0 1 -2 1,1,1", "negative"},
      {"L 0,0,0 -0.5", "negative"},
      {"sp 0,0,0 1 256,0,0", "0..255"},
      {"sp 0,0,0 1 0,-1,0", "0..255"},
      {"C 0,0,0 0,0,1 181", "0..180"},
      {"C 0,0,0 0,0,1 -1", "0..180"},
      {"pl 0,0,0 0,0,0 1,1,1", "0,0,0"},
      {"cy 0,0,0 0,0,0 1 1 1,1,1", "0,0,0"},
      {"include take#2.rt", "a comment cuts the path short"},
      {"R 4 4", "a second 'R'"},
      {"A 0.1 1,1,1", "a second 'A'"},
      {"sph 0,0,0 1 1,1,1", "'sp'"},
      {"sph 0,0,0 1 1,1,1", "--skip-unknown"},
      {"sp 0,0,0 1 1,1,1 reflect=-1", "negative"},
      {"set depth deep", "whole number"},
      {"set dpeth 3", "'depth'"},
      {"include absent.rt", "absent.rt"},
      {"include scene.rt", "includes itself"},
      {"polyhedron 9999 0,0,0", "limit"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_TRUE(says(read_rt_line(line), 5, "error", cause)) << line;
  }
}

TEST(RtMessages, WarningsPassUnlessStrict) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"C 0,0,0 0,0,0 70", "+z"},
      {"C 0,0,0 0,0,1 0", "field of view"},
      {"C 0,0,0 0,0,1 180", "field of view"},
      {"L 0,0,0 1.5", "above 1"},
      {"sp 0,0,0 0 1,1,1", "size of 0"},
      {"sp 0,0,0 1 1,1,1 0.5 shiny", "extra fields"},
      {"sp 0,0,0 1 0.5 1,1,1", "extra fields"},
      {"sp 0,0,0 1 1,1,1 reflective=0.8", "extra fields"},
      {"sp 0,0,0 1 1,1,1 reflect=0,5", "reflect takes a number"},
      {"sp 0,0,0 1 1,1,1 texture=a.xpm", "texture takes a .png"},
      {"sp 0,0,0 1 1,1,1 texture=a.tga", "cannot read"},
      {"L 0,0,0 1 radius=big", "radius takes a number"},
      {"sp 0,0,0 1 1,1,1 material=absent", "'absent'"}};
  ReadOptions strict;
  strict.strict = true;
  for (const auto& [line, cause] : cases) {
    EXPECT_TRUE(says(read_rt_line(line), 5, "warning", cause)) << line;
    EXPECT_TRUE(says(read_rt_line(line, strict), 5, "error", cause)) << line;
  }
}

TEST(RtMessages, SaysWhatTheSceneLacks) {
  EXPECT_TRUE(says(read_text(""), 1, "error", "no camera"));
  const SceneRead dark = read_text("C 0,0,0 0,0,1 70");
  EXPECT_TRUE(says(dark, 1, "warning", "no ambient light"));
  EXPECT_TRUE(says(dark, 1, "warning", "no light"));
}

TEST(RtMessages, UnknownLinesMayBeSkipped) {
  ReadOptions options;
  options.skip_unknown = true;
  const SceneRead read = read_rt_line("torus 0,0,0 1 2", options);
  EXPECT_TRUE(says(read, 5, "warning", "'torus'"));
  EXPECT_EQ(read.scene.count(), 1U);
}

TEST(RtMessages, ExtraFieldsAreCountedByKindOfLine) {
  const SceneRead read =
      read_rt_line("sp 0,0,0 1 1,1,1 a\nsp 0,0,0 1 1,1,1 b c\nsp 0,0,0 1 1,1,1 d");
  EXPECT_TRUE(says(read, 5, "warning", "(3 times)"));
  EXPECT_EQ(std::ranges::count(read.messages, '^'), 1);
}

TEST(RtMessages, ACaretPointsAtTheField) {
  EXPECT_THAT(read_rt_line("sp 0,0,0 x 1,1,1").messages,
              testing::AllOf(HasSubstr("scene.rt:5:10: error: "),
                             HasSubstr("\n  sp 0,0,0 x 1,1,1\n           ^\n")));
}

TEST(RtMessages, StayFewAndShort) {
  std::string lines;
  for (int i = 0; i < 100; ++i) lines += "sp \x1b[2J" + std::string(5000, 'x') + '\n';
  const SceneRead read = read_rt_line(lines);
  EXPECT_EQ(std::ranges::count(read.messages, '^'), 20);
  EXPECT_THAT(read.messages, testing::Not(HasSubstr(std::string(161, 'x'))));
  EXPECT_THAT(read.messages, testing::Not(HasSubstr("\x1b")));
}

TEST(RtMessages, AnErrorInAnIncludedFileNamesThatFile) {
  const TempFolder folder;
  folder.write("my parts/inner.rt", "\nsp 0,0,0\n");
  folder.write("my parts/outer.rt", "include inner.rt\n");
  const auto path = folder.write("a.rt", "C 0,0,0 0,0,1 70\ninclude \"my parts/outer.rt\"\n");
  EXPECT_THAT(read_file(path).messages, HasSubstr("my parts/inner.rt:2:9: error: "));
}

TEST(RtMessages, AFlagRescuesAnAbsurdResolution) {
  const std::string text = "R 999999 999999\nC 0,0,0 0,0,1 70\n";
  EXPECT_TRUE(says(read_text(text), 1, "error", "--resolution"));
  EXPECT_FALSE(read_text(text, ".rt", with_flags({{"resolution", "8x8"}})).failed);
}

}  // namespace
}  // namespace mpitrace
