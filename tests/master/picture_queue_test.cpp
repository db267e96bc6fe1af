#include "master/teams/picture_queue.h"

#include <gmock/gmock.h>

#include <deque>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

using testing::ElementsAre;

// Returns the orders that are due, such as "0<-2" for a picture dealt and "0->2" for one recalled.
std::vector<std::string> orders_of(PictureQueue& queue) {
  std::vector<std::string> orders;
  while (const std::optional<PictureQueue::Order> order = queue.next()) {
    orders.push_back(std::to_string(order->team) + (order->is_recall ? "->" : "<-") +
                     std::to_string(order->picture));
  }
  return orders;
}

TEST(PictureQueue, EveryTeamGetsAPictureBeforeAnyGetsAReserve) {
  PictureQueue queue(2, {false, true, false, false, false, false});
  EXPECT_THAT(orders_of(queue), ElementsAre("0<-0", "1<-2", "0<-3", "1<-4"));
  EXPECT_TRUE(queue.finish(1, 2));
  EXPECT_THAT(orders_of(queue), ElementsAre("1<-5"));
}

TEST(PictureQueue, AReserveIsRecalledForAnIdleTeam) {
  PictureQueue queue(2, std::vector<bool>(3));
  orders_of(queue);
  queue.finish(1, 1);
  EXPECT_THAT(orders_of(queue), ElementsAre("0->2"));
  queue.give_back(0, 2);
  EXPECT_THAT(orders_of(queue), ElementsAre("1<-2"));
}

TEST(PictureQueue, ALostTeamsPicturesGoFirstAndCountOnce) {
  PictureQueue queue(2, std::vector<bool>(6));
  orders_of(queue);
  queue.disable(0);
  queue.finish(1, 1);
  EXPECT_THAT(orders_of(queue), ElementsAre("1<-0"));
  EXPECT_TRUE(queue.finish(0, 0));
  EXPECT_FALSE(queue.finish(1, 0));
  EXPECT_EQ(queue.unfinished(), 4);
}

TEST(PictureQueue, EveryPictureIsFinishedOnceWhateverTheTeamsDo) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const int teams = random.integer(1, 6);
    std::vector<int> times_finished(random.integer(1, 40));
    PictureQueue queue(teams, std::vector<bool>(times_finished.size()));
    std::vector<std::deque<int>> dealt(teams);
    for (int step = 0; queue.unfinished() > 0; ++step) {
      ASSERT_LT(step, 10'000) << "round " << round;
      while (const std::optional<PictureQueue::Order> order = queue.next()) {
        std::deque<int>& own = dealt[order->team];
        if (!order->is_recall) {
          own.push_back(order->picture);
        } else if (random.integer(0, 1) == 0 && std::erase(own, order->picture) > 0) {
          queue.give_back(order->team, order->picture);
        }
      }
      // A disabled team goes on with what it has, as one that was only frozen does.
      const int team = random.integer(0, teams - 1);
      const int event = random.integer(0, 9);
      if (event == 0) queue.disable(team);
      if (event == 1) queue.enable(team);
      if (event < 2 || dealt[team].empty()) continue;
      if (queue.finish(team, dealt[team].front())) ++times_finished[dealt[team].front()];
      dealt[team].pop_front();
    }
    ASSERT_THAT(times_finished, testing::Each(1));
  }
}

}  // namespace
}  // namespace mpitrace
