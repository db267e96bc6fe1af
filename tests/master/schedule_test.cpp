#include "master/schedule/schedule.h"

#include <gtest/gtest.h>

#include <limits>
#include <set>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

// Plays the ranks, with any speeds and delays, and checks all that the schedule deals.
class Rehearsal {
 public:
  struct Player {
    double pixel_s = 1e-6;
    double dies_at = std::numeric_limits<double>::infinity();
    double free_at = 0;
    int blocks = 0;
  };

  Rehearsal(StripLayout layout, SchedulePlan plan, std::vector<Player> cast,
            const std::vector<bool>& resumed, double most_delay)
      : players(std::move(cast)),
        times_stored(resumed.begin(), resumed.end()),
        layout_(layout),
        schedule_(layout, plan, ranks(), resumed),
        most_delay_(most_delay) {
    for (int rank = 0; rank < std::ssize(players); ++rank) {
      if (std::isfinite(players[rank].dies_at))
        at(players[rank].dies_at + 1, [this, rank] { schedule_.lose(rank); });
    }
  }

  // Returns when the picture is whole.
  double run() {
    for (int step = 0; !schedule_.is_done() && step < 2'000'000; ++step) {
      while (const std::optional<BlockAssignment> assignment = schedule_.assign(now_))
        play(*assignment);
      constexpr double kTick = 0.02;
      now_ = events_.empty() ? now_ + kTick : std::min(now_ + kTick, events_.begin()->first);
      if (!events_.empty() && events_.begin()->first <= now_)
        events_.extract(events_.begin()).mapped()();
    }
    return now_;
  }

  std::vector<Player> players;
  std::vector<int> times_stored;
  std::vector<BlockAssignment> deals;

 private:
  struct PartialStrip {
    int assembler;
    std::vector<bool> has;
  };

  std::vector<RankThreads> ranks() const {
    std::vector<RankThreads> all(players.size());
    for (int rank = 0; rank < std::ssize(all); ++rank) all[rank] = {rank, 1};
    return all;
  }

  void at(double time, std::function<void()> event) { events_.emplace(time, std::move(event)); }

  void send(int rank, double time, std::function<void()> arrival) {
    if (time < players[rank].dies_at)
      at(time + random_.between(0, most_delay_), std::move(arrival));
  }

  void play(const BlockAssignment& assignment) {
    deals.push_back(assignment);
    const int rank = assignment.rank;
    const Rect& rect = assignment.block.rect;
    Player& player = players[rank];
    player.free_at = std::max(now_, player.free_at);
    for (int strip = layout_.strip_at(rect.rows.first);
         strip <= layout_.strip_at(rect.rows.end() - 1); ++strip) {
      const Rect part{rect.left, rect.width, overlap(rect.rows, layout_.rect_of(strip).rows)};
      const bool is_first = part.rows.first == rect.rows.first;
      const int assembler = part == layout_.rect_of(strip) ? rank
                            : is_first                     ? assignment.block.first_assembler
                                                           : assignment.block.last_assembler;
      player.free_at += static_cast<double>(part.pixels()) * player.pixel_s;
      send(rank, player.free_at, [this, part, assembler, attempt = assignment.block.attempt] {
        collect(part, attempt, assembler);
      });
    }
    const int blocks = ++player.blocks;
    for (const bool idle : {false, true}) {
      const double seconds = static_cast<double>(rect.pixels()) * player.pixel_s;
      const WorkRequest request{0, blocks, idle, {rect.pixels(), seconds, rect, seconds}};
      send(rank, std::max(now_, player.free_at - (idle ? 0 : 1e-3)),
           [this, rank, request] { schedule_.note_request(rank, request); });
    }
  }

  void collect(const Rect& part, int attempt, int assembler) {
    const int strip = layout_.strip_at(part.rows.first);
    const Rect whole = layout_.rect_of(strip);
    PartialStrip& partial =
        partial_strips_
            .try_emplace({strip, attempt},
                         PartialStrip{assembler, std::vector<bool>(whole.pixels())})
            .first->second;
    ASSERT_EQ(partial.assembler, assembler);
    ASSERT_LE(part.left + part.width, whole.width);
    for (int i = 0; i < part.pixels(); ++i) {
      const int place = (part.rows.first - whole.rows.first + i / part.width) * whole.width +
                        part.left + i % part.width;
      if (partial.has[place]) FAIL() << "a pixel of strip " << strip << " was dealt twice";
      partial.has[place] = true;
    }
    if (std::find(partial.has.begin(), partial.has.end(), false) != partial.has.end()) return;
    send(assembler, now_, [this, strip] { times_stored[strip] += schedule_.store(strip) ? 1 : 0; });
  }

  StripLayout layout_;
  Schedule schedule_;
  double most_delay_;
  Random random_{1};
  double now_ = 0;
  std::multimap<double, std::function<void()>> events_;
  std::map<std::pair<int, int>, PartialStrip> partial_strips_;
};

Rehearsal rehearse(StripLayout layout, SchedulePlan plan, std::vector<Rehearsal::Player> players) {
  return {layout, plan, std::move(players), std::vector<bool>(layout.count()), 1e-5};
}

TEST(Schedule, StoresEveryPixelOnceAndEnds) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    Random random(seed);
    std::vector<Rehearsal::Player> players(random.integer(1, 1 << random.integer(1, 7)));
    for (Rehearsal::Player& player : players) {
      player.pixel_s = std::pow(10, random.between(-7, -3));
      if (&player != players.data() && random.integer(0, 9) == 0)
        player.dies_at = random.between(0, 0.1);
    }
    const SchedulePlan plan{static_cast<ScheduleKind>(seed % 3),
                            random.integer(0, 1) * random.integer(1, 40)};
    const int height = random.integer(1, 200);
    const StripLayout layout{random.integer(1, 300), height,
                             choose_strip_rows(plan, 1 << random.integer(0, 5), height,
                                               static_cast<int>(players.size())),
                             seed % 5 == 0 ? random.integer(2, 4) : 1};
    std::vector<bool> resumed(layout.count());
    for (auto&& strip : resumed) strip = seed % 4 == 0 && random.integer(0, 2) == 0;

    Rehearsal rehearsal(layout, plan, players, resumed, std::pow(10, random.between(-6, 0)));
    rehearsal.run();
    EXPECT_EQ(rehearsal.times_stored, std::vector<int>(layout.count(), 1)) << "seed " << seed;
    for (const BlockAssignment& assignment : rehearsal.deals) {
      EXPECT_FALSE(resumed[layout.strip_at(assignment.block.rect.rows.first)]) << "seed " << seed;
    }
  }
}

TEST(Schedule, GivesEveryRankItsFirstBlockFirstAndThenSeveral) {
  Rehearsal rehearsal = rehearse({640, 90, 8}, {}, std::vector<Rehearsal::Player>(64, {1e-4}));
  rehearsal.run();
  std::set<int> first_served;
  for (int i = 0; i < 64; ++i) first_served.insert(rehearsal.deals[i].rank);
  EXPECT_EQ(first_served.size(), 64U);
  for (const Rehearsal::Player& player : rehearsal.players) EXPECT_GE(player.blocks, 3);
}

TEST(Schedule, LeavesNoLongTailBehindASlowRank) {
  std::vector<Rehearsal::Player> players(8, {1e-4});
  players[2].pixel_s = 1e-2;
  const double ideal = 640 * 480 * 1e-4 / 7;
  EXPECT_LT(rehearse({640, 480, 8}, {}, players).run(), 1.1 * ideal);
}

TEST(Schedule, StaticAndCyclicSharesAreFixed) {
  const std::vector<Rehearsal::Player> players = {{1e-6}, {1e-4}, {1e-5}};
  Rehearsal by_stretch = rehearse({10, 960, 8}, {ScheduleKind::kStatic, 0}, players);
  by_stretch.run();
  for (const auto& [rank, block] : by_stretch.deals) {
    EXPECT_EQ(rank, block.rect.rows.first / 320);
    EXPECT_EQ(rank, (block.rect.rows.end() - 1) / 320);
  }
  Rehearsal in_turn = rehearse({10, 960, 1}, {ScheduleKind::kCyclic, 5}, players);
  in_turn.run();
  EXPECT_EQ(in_turn.deals.size(), 192U);
  for (const auto& [rank, block] : in_turn.deals) EXPECT_EQ(rank, block.rect.rows.first / 5 % 3);
}

}  // namespace
}  // namespace mpitrace
