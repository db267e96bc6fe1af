#include "master/run/picture_list.h"

#include <gmock/gmock.h>

#include <deque>

#include "tests/support/scenes.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

class PictureListTest : public testing::Test {
 protected:
  // Lists the pictures of a scene with two cameras, at z = -5 and z = -9.
  PictureList list(const std::string& output, const ReadOptions& flags,
                   std::string_view radius = "1") {
    Options& options = options_.emplace_back();
    options.scene =
        folder_.write("a.rt", fmt::format("A 1 9,9,9\nC 0,0,-5 0,0,1 60\nC 0,0,-9 0,0,1 60\nL "
                                          "0,9,0 1 255,255,255\nsp 0,0,0 {} 9,9,9",
                                          radius));
    options.read_options = flags;
    options.outputs = {output};
    Remarks remarks;
    return {summarize(load_scene(options, {}, remarks).value(), options), options};
  }

  TempFolder folder_;
  std::deque<Options> options_;
};

TEST_F(PictureListTest, EachCameraIsABatch) {
  const PictureList stills = list("s.png", with_flags({{"camera", "all"}}));
  EXPECT_THAT(stills.all_paths(), testing::ElementsAre("s-cam1.png", "s-cam2.png"));
  EXPECT_THAT(stills.describe_files(), testing::ElementsAre("s-cam1.png", "s-cam2.png"));
  EXPECT_EQ(stills.batch_from(0), (PictureRange{0, 1}));
  EXPECT_EQ(stills.plan_of(1).metadata.camera.eye.z, -9);
}

TEST_F(PictureListTest, AnAnimationIsOneBatch) {
  const PictureList frames = list("t#.png", with_flags({{"turntable", "8"}, {"frames", "1-6:2"}}));
  EXPECT_THAT(frames.all_paths(), testing::ElementsAre("t1.png", "t3.png", "t5.png"));
  EXPECT_THAT(frames.describe_files(), testing::ElementsAre("t1.png to t5.png"));
  EXPECT_EQ(frames.batch_from(0), (PictureRange{0, 3}));
  // Frame 5 of 8 is half a turn from frame 1.
  EXPECT_NEAR(frames.plan_of(2).metadata.camera.eye.z, 5, 1e-12);
}

TEST_F(PictureListTest, AFramesStampFollowsItsSceneAndNotTheRangeOfFrames) {
  const PictureList both = list("a#.png", with_flags({{"turntable", "8"}, {"frames", "1-2"}}));
  const ReadOptions second = with_flags({{"turntable", "8"}, {"frames", "2"}});
  const std::string stamp = both.plan_of(1).metadata.stamp;
  EXPECT_NE(both.plan_of(0).metadata.stamp, stamp);
  EXPECT_EQ(list("b#.png", second).plan_of(0).metadata.stamp, stamp);
  EXPECT_NE(list("c#.png", second, "2").plan_of(0).metadata.stamp, stamp);
}

TEST_F(PictureListTest, AFrameAloneHasTheIdentityOfARunOfThatFrame) {
  const PictureList all = list("a#.png", with_flags({{"turntable", "8"}}));
  const PictureList third = list("a#.png", with_flags({{"turntable", "8"}, {"frames", "3"}}));
  EXPECT_EQ(PictureList(all.frame_alone(2), options_[0]).identity(), third.identity());
}

}  // namespace
}  // namespace mpitrace
