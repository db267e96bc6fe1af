#include "worker/work_queue.h"

#include <gmock/gmock.h>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

Batch batch_of(StripLayout strips) { return {.id = 5, .strips = strips, .encoding = {}}; }

// Starts and finishes one task, and returns its pixels.
std::int64_t run_task(WorkQueue& queue, double seconds_per_pixel) {
  const Rect rect = queue.start(false).rect;
  queue.finish(rect, seconds_per_pixel * static_cast<double>(rect.pixels()));
  return rect.pixels();
}

TEST(WorkQueue, TasksCoverEachBlockExactlyOnce) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const StripLayout strips{random.integer(1, 700), 100, 1 << random.integer(0, 5)};
    Batch batch = batch_of(strips);
    batch.writer_renders = round % 2 == 0;
    WorkQueue queue(batch, random.integer(1, 3));
    const int left = random.integer(0, strips.width - 1);
    const int top = random.integer(0, 99);
    const Rect block{
        left, random.integer(1, strips.width - left), {top, random.integer(1, 100 - top)}};
    queue.add({block});

    std::vector<int> visits(block.pixels());
    while (!queue.empty()) {
      const auto [task_group, rect] = queue.start(round % 3 == 0);
      ASSERT_GT(rect.pixels(), 0);
      ASSERT_EQ(rect.rows, task_group->rect.rows);
      ASSERT_LE(rect.left + rect.width, block.left + block.width);
      for (int y = rect.rows.first; y < rect.rows.end(); ++y) {
        for (int x = rect.left; x < rect.left + rect.width; ++x)
          ++visits.at((y - top) * block.width + x - left);
      }
      queue.finish(rect, round % 5 < 2 ? 1e-5 : 0.1);
    }
    ASSERT_THAT(visits, testing::Each(1)) << "round " << round;
  }
}

TEST(WorkQueue, AsksOnceNearTheEndOfABlockAndOnceMoreWhenIdle) {
  WorkQueue queue(batch_of({1024, 64, 8}), 1);
  EXPECT_FALSE(queue.next_request());
  queue.add({{0, 1024, {0, 16}}});

  std::int64_t pixels = 0;
  std::optional<WorkRequest> request;
  while (!(request = queue.next_request())) pixels += run_task(queue, 1e-4);
  const WorkRequest early = request.value();
  EXPECT_GT(pixels, 1024 * 15);
  EXPECT_FALSE(early.idle);
  EXPECT_EQ(early.batch, 5);
  EXPECT_EQ(early.blocks_received, 1);
  EXPECT_EQ(early.traced.pixels, pixels);

  // A task that is still running keeps the rank from being idle.
  const Rect last = queue.start(false).rect;
  ASSERT_TRUE(queue.empty());
  EXPECT_FALSE(queue.next_request());
  queue.finish(last, 0.05);
  const WorkRequest late = queue.next_request().value();
  EXPECT_TRUE(late.idle);
  EXPECT_EQ(late.traced.pixels, 1024 * 16 - pixels);
  EXPECT_FALSE(queue.next_request());
}

TEST(WorkQueue, AsksHalfwayThroughALowPriorityBlock) {
  WorkQueue queue(batch_of({1024, 64, 8}), 1);
  queue.add({.rect = {0, 1024, {0, 64}}, .low_priority = true});
  std::int64_t pixels = 0;
  while (!queue.next_request()) pixels += run_task(queue, 1e-4);
  EXPECT_EQ(pixels, 1024 * 32);
}

TEST(WorkQueue, ADealerKeepsItsTasksWithinTheBlocksLimit) {
  WorkQueue queue(batch_of({1024, 64, 16}), 1, true);
  std::int64_t pixels = 0;
  for (const int top : {0, 16}) {
    queue.add({.rect = {0, 1024, {top, 16}}, .longest_task = 20});
    while (!queue.empty()) {
      const std::int64_t task = run_task(queue, 1e-3);
      EXPECT_EQ(task, 16);
      pixels += task;
    }
  }
  EXPECT_EQ(pixels, 1024 * 32);
}

TEST(WorkQueue, ExpensivePixelsMakeSmallerTasks) {
  const auto second_task = [](double seconds_per_pixel) {
    WorkQueue queue(batch_of({4096, 64, 8}), 2);
    queue.add({{0, 4096, {0, 64}}});
    run_task(queue, seconds_per_pixel);
    return run_task(queue, seconds_per_pixel);
  };
  EXPECT_LT(second_task(1e-4), second_task(1e-8));
}

}  // namespace
}  // namespace mpitrace
