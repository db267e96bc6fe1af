#include "worker/block_relay.h"

#include <gmock/gmock.h>

#include <set>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

constexpr int kLeader = 10;

// Lets members that render instantly use up the relay's work. Returns their blocks, and adds the
// relay's own requests to `requests`.
std::vector<Block> use_up(BlockRelay& relay, std::vector<WorkRequest>& requests) {
  std::vector<Block> blocks;
  while (const std::optional<RoutedMessage> next = relay.next_message()) {
    if (const auto* request = std::get_if<WorkRequest>(&next->message)) {
      EXPECT_EQ(next->rank, 0);
      requests.push_back(*request);
      continue;
    }
    const Block& block = blocks.emplace_back(std::get<Block>(next->message));
    relay.take(next->rank, {0, block.number, true, {block.rect.pixels(), 1}});
  }
  return blocks;
}

TEST(BlockRelay, CoversEachBlockOnceWithOneAssemblerForEachStrip) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    Batch batch;
    batch.strips = {random.integer(1, 700), 100, 1 << random.integer(0, 4)};
    std::vector<RankThreads> members(random.integer(1, 9));
    for (int i = 0; i < std::ssize(members); ++i) members[i] = {11 + i, random.integer(1, 3)};
    BlockRelay relay(batch, kLeader, members);
    const int strip = random.integer(0, batch.strips.count() - 1);
    Rect rect = batch.strips.rect_of(strip);
    const int left = round % 2 == 0 ? random.integer(0, rect.width - 1) : 0;
    rect = {left,
            rect.width - left,
            {rect.rows.first, left > 0 ? rect.rows.count : 100 - rect.rows.first}};
    relay.take(Block{rect, 2, 77, 77});

    std::vector<WorkRequest> requests;
    std::vector<int> visits(rect.pixels());
    std::map<int, std::set<int>> assemblers;
    for (const Block& block : use_up(relay, requests)) {
      ASSERT_EQ(block.dealer, kLeader);
      ASSERT_EQ(block.attempt, 2);
      assemblers[block.rect.rows.first].insert({block.first_assembler, block.last_assembler});
      for (int y = block.rect.rows.first; y < block.rect.rows.end(); ++y) {
        for (int x = block.rect.left; x < block.rect.left + block.rect.width; ++x)
          ++visits.at((y - rect.rows.first) * rect.width + x - left);
      }
    }
    ASSERT_THAT(visits, testing::Each(1)) << "round " << round;
    for (const auto& [row, ranks] : assemblers) {
      ASSERT_EQ(ranks.size(), 1U);
      // The master's choice holds for a strip that other teams have parts of.
      ASSERT_EQ(*ranks.begin() == 77, left > 0);
    }
  }
}

TEST(BlockRelay, AsksOnceBeforeItRunsOutAndOnceMoreWhenAMemberIsIdle) {
  Batch batch;
  batch.strips = {1024, 64, 8};
  BlockRelay relay(batch, kLeader, {{11, 1}, {12, 1}, {13, 1}, {14, 1}});
  EXPECT_FALSE(relay.next_message());
  relay.take(Block{.rect = {0, 1024, {0, 8}}, .number = 7});
  std::vector<WorkRequest> requests;
  EXPECT_EQ(use_up(relay, requests).size(), 4U);
  ASSERT_EQ(requests.size(), 2U);
  EXPECT_FALSE(requests[0].idle);
  EXPECT_TRUE(requests[1].idle);
  EXPECT_EQ(requests[1].blocks_received, 7);
  EXPECT_EQ(requests[0].traced.pixels + requests[1].traced.pixels, 1024 * 8);
}

}  // namespace
}  // namespace mpitrace
