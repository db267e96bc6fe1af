#include "master/run/dispatch_loop.h"

#include <gmock/gmock.h>

#include <csignal>
#include <map>
#include <set>

#include "common/image/strip_codec.h"
#include "common/mpi/world.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

// The picture is so narrow that the schedule never splits a strip into columns.
constexpr StripLayout kNarrowPicture{8, 192, 8};

// Stands in for ranks that render instantly, and fill each row with the grey level of its number.
// The latest strip arrives first, so strips come out of order.
class FakeTransport final : public Transport {
 public:
  void send(const BlockAssignment& assignment) override {
    const auto& [rank, block] = assignment;
    ++blocks[rank];
    if (silent.contains(rank)) return;
    rank == kMasterRank ? own_blocks_.push_back(block) : render(rank, block);
  }

  std::optional<RoutedMessage> receive() override {
    if (strips_until_signal == 0 || inbox_.empty()) {
      if (++empty_polls_ > 10'000) throw std::logic_error("the dispatch loop is stuck");
      return std::nullopt;
    }
    RoutedMessage latest = std::move(inbox_.back());
    inbox_.pop_back();
    if (std::holds_alternative<FinishedStrip>(latest.message)) --strips_until_signal;
    return latest;
  }

  bool render_on_master() override {
    if (own_blocks_.empty()) return false;
    for (const Block& block : std::exchange(own_blocks_, {})) render(kMasterRank, block);
    return true;
  }

  RankThreads start_master_rendering() override { return {kMasterRank, 1}; }

  std::vector<RankThreads> members_of(int /*rank*/) const override { return {}; }

  std::vector<int> take_losses() override {
    if (std::exchange(losses_taken_, true)) return {};
    return {silent.begin(), silent.end()};
  }

  bool has_workers() const override { return silent.size() < 3; }
  int stop_signal() const override { return strips_until_signal == 0 ? signal : 0; }

  // These ranks answer nothing, and are reported lost.
  std::set<int> silent;
  int copies_of_each_strip = 1;
  // After this many strips, nothing more arrives, and stop_signal() returns `signal`.
  int strips_until_signal = 1000;
  int signal = SIGTERM;

  std::map<int, int> blocks;
  int rendered_rows = 0;

 private:
  void render(int rank, const Block& block) {
    inbox_.insert(inbox_.begin(), {rank, WorkRequest{0, blocks[rank], true}});
    rendered_rows += block.rect.rows.count;
    for (int top = block.rect.rows.first; top < block.rect.rows.end();
         top += kNarrowPicture.strip_rows) {
      PixelRows pixels;
      pixels.reshape(kNarrowPicture.rect_of(kNarrowPicture.strip_at(top)));
      for (int y = top; y < pixels.rows.end(); ++y)
        std::fill_n(pixels.row(y), pixels.row_size(), static_cast<float>(y) / 255);
      FinishedStrip finished{0, StripCodec({{ImageFormat::kPpm}, {}}).encode(pixels), {}};
      finished.work.of_rank(rank).pixels = pixels.rect().pixels();
      inbox_.insert(inbox_.end(), copies_of_each_strip, {rank, finished});
    }
  }

  std::vector<RoutedMessage> inbox_;
  std::vector<Block> own_blocks_;
  bool losses_taken_ = false;
  int empty_polls_ = 0;
};

class DispatchLoopTest : public testing::Test {
 protected:
  // A static schedule assigns no strip twice unless a rank is lost.
  DispatchLoopTest() { options_.schedule = {ScheduleKind::kStatic, 16}; }

  // Renders with three workers, and returns the output file.
  std::string render(FakeTransport& transport) {
    const Batch batch{.strips = kNarrowPicture,
                      .encoding = {{ImageFormat::kPpm}, {}},
                      .ranks = 4,
                      .writer_renders = false};
    const Rect window{0, kNarrowPicture.width, {0, kNarrowPicture.height}};
    const auto plan_of = [&](int /*frame*/) {
      return PicturePlan{{{folder_ / "a.ppm", ImageFormat::kPpm}},
                         {{window.width, window.rows.count}, window}};
    };
    const OutputLock no_lock{std::vector<std::filesystem::path>()};
    Checkpoint checkpoint(folder_ / "a.checkpoint", no_lock, true, IfExists::kResume,
                          {0, kNarrowPicture.strip_rows, {"abc", {}}}, kNarrowPicture);
    StripBuffer strip_buffer({kNarrowPicture, batch.encoding, plan_of, {false}}, no_lock,
                             checkpoint);
    record_ = {};
    const Stopwatch clock;
    DispatchContext context{options_, transport, checkpoint, record_, clock, {}, Options::kNever};
    dispatch_blocks(context, batch, {{1, 1}, {2, 1}, {3, 1}}, strip_buffer);
    strip_buffer.publish();
    return folder_.read("a.ppm");
  }

  static std::string expected_file() {
    std::string file = "P6\n8 192\n255\n";
    for (int y = 0; y < 192; ++y) file.append(8 * 3, static_cast<char>(y));
    return file;
  }

  std::vector<std::uint64_t> rows_by_rank() const {
    std::vector<std::uint64_t> rows(4);
    for (const auto& [rank, record] : record_.ranks)
      rows.at(rank) = record.stats.pixels / kNarrowPicture.width;
    return rows;
  }

  Options options_;
  WorkRecord record_;
  TempFolder folder_;
};

TEST_F(DispatchLoopTest, WritesEveryRowInOrderUnderEverySchedule) {
  for (const ScheduleKind kind :
       {ScheduleKind::kDynamic, ScheduleKind::kCyclic, ScheduleKind::kStatic}) {
    options_.schedule.kind = kind;
    FakeTransport transport;
    EXPECT_EQ(render(transport), expected_file()) << name_of(kind);
    EXPECT_FALSE(std::filesystem::exists(folder_ / "a.checkpoint"));
  }
}

TEST_F(DispatchLoopTest, CountsOnlyTheFirstCopyOfAStrip) {
  FakeTransport transport;
  transport.copies_of_each_strip = 2;
  EXPECT_EQ(render(transport), expected_file());
  EXPECT_THAT(rows_by_rank(), testing::ElementsAre(0, 64, 64, 64));
}

TEST_F(DispatchLoopTest, GivesALostRanksWorkToTheOtherWorkers) {
  FakeTransport transport;
  transport.silent = {2};
  EXPECT_EQ(render(transport), expected_file());
  EXPECT_EQ(transport.blocks[2], 1);
  EXPECT_EQ(rows_by_rank()[1] + rows_by_rank()[3], 192U);
}

TEST_F(DispatchLoopTest, TheMasterRendersWhenNoWorkerIsLeft) {
  FakeTransport transport;
  transport.silent = {1, 2, 3};
  EXPECT_EQ(render(transport), expected_file());
  EXPECT_THAT(rows_by_rank(), testing::ElementsAre(192, 0, 0, 0));
}

TEST_F(DispatchLoopTest, ASignalSavesEveryStoredStripForTheNextJob) {
  FakeTransport stopped;
  stopped.strips_until_signal = 6;
  EXPECT_THAT([&] { render(stopped); },
              testing::ThrowsMessage<StoppedEarly>(testing::HasSubstr("(Terminated) at 25%")));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "a.ppm"));

  options_.schedule.kind = ScheduleKind::kCyclic;
  FakeTransport resumed;
  EXPECT_EQ(render(resumed), expected_file());
  EXPECT_EQ(resumed.rendered_rows, 192 - 6 * 8);
  EXPECT_EQ(record_.resumed_pixels, 6U * 8 * 8);
}

TEST_F(DispatchLoopTest, ATimeLimitThatIsAlreadyOverStillStoresAStrip) {
  options_.time_limit_s = 0;
  FakeTransport transport;
  transport.strips_until_signal = 1;
  transport.signal = 0;
  EXPECT_THAT([&] { render(transport); },
              testing::ThrowsMessage<StoppedEarly>(testing::HasSubstr("the time limit at 4%")));
}

}  // namespace
}  // namespace mpitrace
