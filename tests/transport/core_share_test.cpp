#include "common/mpi/core_share.h"

#include <gmock/gmock.h>

namespace mpitrace {
namespace {

std::vector<int> threads_of(const std::vector<CoreList>& bindings) {
  std::vector<int> threads(bindings.size());
  for (int rank = 0; rank < std::ssize(bindings); ++rank) {
    threads[rank] = share_cores(bindings, rank, {}).threads;
  }
  return threads;
}

TEST(CoreShare, GivesEachCoreToOneRank) {
  const CoreList all = {0, 1, 2, 3, 4};
  EXPECT_THAT(threads_of({all}), testing::ElementsAre(5));
  EXPECT_THAT(threads_of({all, all}), testing::UnorderedElementsAre(3, 2));
  EXPECT_THAT(threads_of({{0, 1}, {2, 3, 4}}), testing::ElementsAre(2, 3));
  EXPECT_THAT(threads_of({{0, 1}, {0, 1, 2, 3}}), testing::ElementsAre(2, 2));
}

TEST(CoreShare, GivesOversubscribedRanksOneThread) {
  EXPECT_THAT(threads_of({{0}, {0}, {0}}), testing::Each(1));
}

TEST(CoreShare, CountsTheCoresThatBindingLeavesIdle) {
  const CoreShare share = share_cores({{0}, {1}}, 0, {0, 1, 2, 3, 4, 5});
  EXPECT_EQ(share.idle_cores, 4);
  EXPECT_EQ(share.permitted_cores, 6);
}

}  // namespace
}  // namespace mpitrace
