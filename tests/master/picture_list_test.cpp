#include "master/run/picture_list.h"

#include <gmock/gmock.h>

#include "tests/support/scenes.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

class PictureListTest : public testing::Test {
 protected:
  // Adds a scene with two cameras, at z = -5 and z = -9.
  void add(const std::string& output, const ReadOptions& flags, std::string_view radius = "1") {
    Options options;
    options.scene =
        folder_.write("a.rt", fmt::format("A 1 9,9,9\nC 0,0,-5 0,0,1 60\nC 0,0,-9 0,0,1 60\nL "
                                          "0,9,0 1 255,255,255\nsp 0,0,0 {} 9,9,9",
                                          radius));
    options.read_options = flags;
    list_.add_scene(load_scene(options, {}).value(), name_images({output}, options.scene));
  }

  TempFolder folder_;
  PictureList list_;
};

TEST_F(PictureListTest, HoldsStillsAndFramesOfSeveralScenes) {
  add("s.png", with_flags({{"camera", "all"}}));
  add("t#.png", with_flags({{"turntable", "8"}, {"frames", "3-5"}}));
  add("u#.png", with_flags({{"turntable", "2"}}));
  add("v.png", {});
  EXPECT_THAT(list_.all_paths(),
              testing::ElementsAre("s-cam1.png", "s-cam2.png", "t3.png", "t4.png", "t5.png",
                                   "u1.png", "u2.png", "v.png"));
  EXPECT_THAT(list_.describe_files(),
              testing::ElementsAre("s-cam1.png", "s-cam2.png", "t3.png to t5.png",
                                   "u1.png to u2.png", "v.png"));
  EXPECT_EQ(list_.batch_from(0), (PictureRange{0, 1}));
  EXPECT_EQ(list_.batch_from(2), (PictureRange{2, 3}));
  EXPECT_EQ(list_[6].scene, 2);
  EXPECT_EQ(list_[6].view, 1);
  EXPECT_EQ(list_.plan_of(1).metadata.camera.eye.z, -9);
  // Frame 5 of 8 is half a turn from frame 1.
  EXPECT_NEAR(list_.plan_of(4).metadata.camera.eye.z, 5, 1e-12);
}

TEST_F(PictureListTest, AFramesStampFollowsItsSceneAndNotTheRangeOfFrames) {
  add("a#.png", with_flags({{"turntable", "8"}, {"frames", "1-2"}}));
  add("b#.png", with_flags({{"turntable", "8"}, {"frames", "2"}}));
  add("c#.png", with_flags({{"turntable", "8"}, {"frames", "2"}}), "2");
  const auto stamp = [&](int index) { return list_.plan_of(index).metadata.stamp; };
  EXPECT_NE(stamp(0), stamp(1));
  EXPECT_EQ(stamp(2), stamp(1));
  EXPECT_NE(stamp(3), stamp(1));
}

}  // namespace
}  // namespace mpitrace
