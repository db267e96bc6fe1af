#include <gmock/gmock.h>

#include <numeric>

#include "common/base/error.h"
#include "common/image/strip_codec.h"
#include "master/output/strip_buffer.h"
#include "tests/support/random.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

class CheckpointTest : public testing::Test {
 protected:
  static constexpr StripLayout kLayout{3, 70, 16};

  static Strip strip(int number) {
    PixelRows pixels;
    pixels.reshape(kLayout.rect_of(number));
    Random random(number);
    for (float& value : pixels.values) value = static_cast<float>(random.between(0, 1));
    return StripCodec(encoding()).encode(pixels);
  }

  static Encoding encoding() {
    return {{ImageFormat::kExr, ImageFormat::kPng}, {}, ExrType::kHalf, ExrCompression::kZip};
  }

  Checkpoint open(IfExists if_exists, bool kept = true,
                  const Identity& identity = {"abc", {{"depth", "4"}}}) const {
    return {folder_ / "a.checkpoint",          no_lock_, kept, if_exists,
            {0, kLayout.strip_rows, identity}, kLayout};
  }

  StripBufferPlan plan() const {
    const PicturePlan picture{
        {{folder_ / "a.exr", ImageFormat::kExr}, {folder_ / "a.png", ImageFormat::kPng}},
        {{kLayout.width, kLayout.height}, {0, kLayout.width, {0, kLayout.height}}}};
    return {kLayout, encoding(), [=](int /*frame*/) { return PicturePlan(picture); }, {false}};
  }

  // Adds the strips that the checkpoint lacks, in the given order, and returns the files' bytes.
  std::string finish(Checkpoint checkpoint, const std::vector<int>& order = {0, 1, 2, 3, 4},
                     std::size_t max_bytes_waiting = StripBuffer::kMaxBytesWaiting) const {
    StripBuffer strip_buffer(plan(), no_lock_, checkpoint, max_bytes_waiting);
    for (const int number : order) {
      if (!checkpoint.has(number * kLayout.strip_rows)) strip_buffer.add(strip(number));
    }
    strip_buffer.publish();
    checkpoint.remove();
    return folder_.read("a.exr") + folder_.read("a.png");
  }

  // Returns a checkpoint of three strips. When saving starts, one is already in the part files, one
  // waits in memory, and one has yet to arrive.
  std::string saved_bytes() const {
    Checkpoint checkpoint = open(IfExists::kRefuse);
    StripBuffer strip_buffer(plan(), no_lock_, checkpoint);
    strip_buffer.add(strip(0));
    strip_buffer.add(strip(4));
    strip_buffer.start_saving();
    strip_buffer.add(strip(2));
    return folder_.read("a.checkpoint");
  }

  TempFolder folder_;
  OutputLock no_lock_{std::vector<std::filesystem::path>()};
};

TEST_F(CheckpointTest, StripsMayArriveInAnyOrderBufferedOrSpilled) {
  const std::string expected = finish(open(IfExists::kRefuse));
  std::vector<int> order = {0, 1, 2, 3, 4};
  for (std::size_t turn = 0; std::ranges::next_permutation(order).found; ++turn) {
    EXPECT_EQ(finish(open(IfExists::kRefuse, turn % 2 == 0), order, turn % 3 * 600), expected);
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_ / ""), {}), 2);
}

TEST_F(CheckpointTest, HoldsEveryFinishedStrip) {
  saved_bytes();
  const Checkpoint checkpoint = open(IfExists::kResume);
  for (int number = 0; number < 5; ++number)
    EXPECT_EQ(checkpoint.has(number * 16), number % 2 == 0);
}

TEST_F(CheckpointTest, ResumesToTheSameFilesWhenTruncatedAtAnyByte) {
  const std::string expected = finish(open(IfExists::kRefuse));
  const std::string bytes = saved_bytes();
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    folder_.write("a.checkpoint", bytes.substr(0, size));
    ASSERT_EQ(finish(open(IfExists::kResume)), expected) << size;
  }
}

TEST_F(CheckpointTest, ResumesOrIsRefusedWhenAnyByteIsCorrupted) {
  const std::string expected = finish(open(IfExists::kRefuse));
  const std::string bytes = saved_bytes();
  const std::size_t header = bytes.find('\n', bytes.find("checksum")) + 1;
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    std::string damaged = bytes;
    damaged[offset] = static_cast<char>(damaged[offset] ^ 1 << offset % 8);
    folder_.write("a.checkpoint", damaged);
    if (offset >= header) {
      ASSERT_EQ(finish(open(IfExists::kResume)), expected) << offset;
    } else {
      ASSERT_THROW(open(IfExists::kResume), InputError) << offset;
      ASSERT_EQ(folder_.read("a.checkpoint"), damaged);
    }
  }
}

TEST_F(CheckpointTest, AStripThatAnotherJobHasOverwrittenIsNotTakenForOurs) {
  const auto dummy_strip = [](int first_row) {
    return Strip{{first_row, 16}, {{{{first_row, 16}, "pixels"}}}};
  };
  Checkpoint ours = open(IfExists::kRefuse);
  ours.sync(true);
  Checkpoint theirs = open(IfExists::kResume);
  ours.append(dummy_strip(0));
  theirs.append(dummy_strip(16));
  EXPECT_THROW(ours.read(0), std::runtime_error);
}

TEST_F(CheckpointTest, IsRefusedAndKeptUnlessItMatchesOrIsDiscarded) {
  const std::string bytes = saved_bytes();
  const auto refusal = [](const char* cause) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(cause));
  };
  EXPECT_THAT([&] { open(IfExists::kRefuse); }, refusal("--resume"));
  EXPECT_THAT([&] { open(IfExists::kResume, true, {"abc", {}}); }, refusal("depth 4, not 5"));
  EXPECT_THAT(
      [&] {
        open(IfExists::kResume, true, {"abc", {{"depth", "4"}, {"seed", "1"}}});
      },
      refusal("seed 0, not 1"));
  EXPECT_THAT(
      [&] {
        open(IfExists::kResume, true, {"abd", {{"depth", "4"}}});
      },
      refusal("another scene"));
  EXPECT_EQ(folder_.read("a.checkpoint"), bytes);
  EXPECT_FALSE(open(IfExists::kDiscard).has(0));
}

}  // namespace
}  // namespace mpitrace
