#include "master/schedule/schedule.h"

#include <gtest/gtest.h>

#include <limits>
#include <set>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

// A discrete-event simulation of ranks with arbitrary speeds and message delays. It checks every
// block that the schedule assigns.
class Simulation {
 public:
  struct Worker {
    double pixel_s = 1e-6;
    double dies_at = std::numeric_limits<double>::infinity();
    double free_at = 0;
    int blocks = 0;
  };

  Simulation(StripLayout layout, SchedulePlan plan, std::vector<Worker> initial_workers,
             const std::vector<bool>& resumed, double max_delay)
      : workers(std::move(initial_workers)),
        times_stored(resumed.begin(), resumed.end()),
        layout_(layout),
        schedule_(layout, plan, ranks(), resumed),
        max_delay_(max_delay) {
    for (int rank = 0; rank < std::ssize(workers); ++rank) {
      if (std::isfinite(workers[rank].dies_at))
        at(workers[rank].dies_at + 1, [this, rank] { schedule_.lose(rank); });
    }
  }

  // Returns the simulated time at which the picture is complete.
  double run() {
    for (int step = 0; !schedule_.is_done() && step < 2'000'000; ++step) {
      while (const std::optional<BlockAssignment> assignment = schedule_.assign(now_))
        simulate_block(*assignment);
      constexpr double kTick = 0.02;
      now_ = events_.empty() ? now_ + kTick : std::min(now_ + kTick, events_.begin()->first);
      if (!events_.empty() && events_.begin()->first <= now_)
        events_.extract(events_.begin()).mapped()();
    }
    return now_;
  }

  // This multiplies a worker's time for the pixel at a column and a row.
  std::function<double(int, int)> cost = [](int, int) { return 1; };
  std::vector<Worker> workers;
  std::vector<int> times_stored;
  std::vector<BlockAssignment> assignments;

 private:
  struct PartialStrip {
    int assembler;
    std::vector<bool> has;
  };

  std::vector<RankThreads> ranks() const {
    std::vector<RankThreads> all(workers.size());
    for (int rank = 0; rank < std::ssize(all); ++rank) all[rank] = {rank, 1};
    return all;
  }

  double seconds_for(const Worker& worker, const Rect& rect) const {
    double sum = 0;
    for (int i = 0; i < rect.pixels(); ++i)
      sum += cost(rect.left + i % rect.width, rect.rows.first + i / rect.width);
    return sum * worker.pixel_s;
  }

  void at(double time, std::function<void()> event) { events_.emplace(time, std::move(event)); }

  void send(int rank, double time, std::function<void()> arrival) {
    if (time < workers[rank].dies_at) at(time + random_.between(0, max_delay_), std::move(arrival));
  }

  void simulate_block(const BlockAssignment& assignment) {
    assignments.push_back(assignment);
    const int rank = assignment.rank;
    const Rect& rect = assignment.block.rect;
    Worker& worker = workers[rank];
    worker.free_at = std::max(now_, worker.free_at);
    for (int strip = layout_.strip_at(rect.rows.first);
         strip <= layout_.strip_at(rect.rows.end() - 1); ++strip) {
      const Rect part{rect.left, rect.width, overlap(rect.rows, layout_.rect_of(strip).rows)};
      const bool is_first = part.rows.first == rect.rows.first;
      const int assembler = part == layout_.rect_of(strip) ? rank
                            : is_first                     ? assignment.block.first_assembler
                                                           : assignment.block.last_assembler;
      worker.free_at += seconds_for(worker, part);
      send(rank, worker.free_at, [this, part, assembler, attempt = assignment.block.attempt] {
        assemble(part, attempt, assembler);
      });
    }
    const int blocks = ++worker.blocks;
    // A rank asks shortly before it runs out of work, and again once it is idle.
    for (const bool idle : {false, true}) {
      const double seconds = seconds_for(worker, rect);
      const WorkRequest request{0, blocks, idle, {rect.pixels(), seconds, rect, seconds}};
      send(rank, std::max(now_, worker.free_at - (idle ? 0 : 1e-3)),
           [this, rank, request] { schedule_.note_request(rank, request); });
    }
  }

  void assemble(const Rect& part, int attempt, int assembler) {
    const int strip = layout_.strip_at(part.rows.first);
    const Rect strip_rect = layout_.rect_of(strip);
    PartialStrip& partial =
        partial_strips_
            .try_emplace({strip, attempt},
                         PartialStrip{assembler, std::vector<bool>(strip_rect.pixels())})
            .first->second;
    ASSERT_EQ(partial.assembler, assembler);
    ASSERT_LE(part.left + part.width, strip_rect.width);
    for (int i = 0; i < part.pixels(); ++i) {
      const int index =
          (part.rows.first - strip_rect.rows.first + i / part.width) * strip_rect.width +
          part.left + i % part.width;
      if (partial.has[index]) FAIL() << "a pixel of strip " << strip << " was assigned twice";
      partial.has[index] = true;
    }
    if (std::find(partial.has.begin(), partial.has.end(), false) != partial.has.end()) return;
    send(assembler, now_, [this, strip] { times_stored[strip] += schedule_.store(strip) ? 1 : 0; });
  }

  StripLayout layout_;
  Schedule schedule_;
  double max_delay_;
  Random random_{1};
  double now_ = 0;
  std::multimap<double, std::function<void()>> events_;
  std::map<std::pair<int, int>, PartialStrip> partial_strips_;
};

Simulation make_simulation(StripLayout layout, SchedulePlan plan,
                           std::vector<Simulation::Worker> workers) {
  return {layout, plan, std::move(workers), std::vector<bool>(layout.count()), 1e-5};
}

TEST(Schedule, StoresEveryPixelOnceAndEnds) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    Random random(seed);
    std::vector<Simulation::Worker> workers(random.integer(1, 1 << random.integer(1, 7)));
    for (Simulation::Worker& worker : workers) {
      worker.pixel_s = std::pow(10, random.between(-7, -3));
      if (&worker != workers.data() && random.integer(0, 9) == 0)
        worker.dies_at = random.between(0, 0.1);
    }
    const SchedulePlan plan{static_cast<ScheduleKind>(seed % 3),
                            random.integer(0, 1) * random.integer(1, 40)};
    const int height = random.integer(1, 200);
    const StripLayout layout{random.integer(1, 300), height,
                             choose_strip_rows(plan, 1 << random.integer(0, 5), height,
                                               static_cast<int>(workers.size())),
                             seed % 5 == 0 ? random.integer(2, 4) : 1};
    std::vector<bool> resumed(layout.count());
    for (auto&& strip : resumed) strip = seed % 4 == 0 && random.integer(0, 2) == 0;

    Simulation simulation(layout, plan, workers, resumed, std::pow(10, random.between(-6, 0)));
    simulation.run();
    EXPECT_EQ(simulation.times_stored, std::vector<int>(layout.count(), 1)) << "seed " << seed;
    for (const BlockAssignment& assignment : simulation.assignments) {
      EXPECT_FALSE(resumed[layout.strip_at(assignment.block.rect.rows.first)]) << "seed " << seed;
    }
  }
}

TEST(Schedule, GivesEveryRankItsFirstBlockFirstAndThenSeveral) {
  Simulation simulation =
      make_simulation({640, 90, 8}, {}, std::vector<Simulation::Worker>(64, {1e-4}));
  simulation.run();
  std::set<int> first_served;
  for (int i = 0; i < 64; ++i) first_served.insert(simulation.assignments[i].rank);
  EXPECT_EQ(first_served.size(), 64U);
  for (const Simulation::Worker& worker : simulation.workers) EXPECT_GE(worker.blocks, 3);
}

TEST(Schedule, LeavesNoLongTailBehindASlowRank) {
  std::vector<Simulation::Worker> workers(8, {1e-4});
  workers[2].pixel_s = 1e-2;
  const double ideal = 640 * 480 * 1e-4 / 7;
  EXPECT_LT(make_simulation({640, 480, 8}, {}, workers).run(), 1.1 * ideal);
}

TEST(Schedule, LeavesNoLongTailBehindAnExpensiveObject) {
  Simulation simulation =
      make_simulation({640, 320, 16}, {}, std::vector<Simulation::Worker>(24, {1e-3}));
  simulation.cost = [](int x, int y) { return x / 160 == 2 && y >= 96 && y < 288 ? 21 : 1; };
  const double ideal = (640 * 320 + 160 * 192 * 20) * 1e-3 / 24;
  EXPECT_LT(simulation.run(), 1.05 * ideal);
}

TEST(Schedule, StaticAndCyclicSharesAreFixed) {
  const std::vector<Simulation::Worker> workers = {{1e-6}, {1e-4}, {1e-5}};
  Simulation static_run = make_simulation({10, 960, 8}, {ScheduleKind::kStatic, 0}, workers);
  static_run.run();
  for (const auto& [rank, block] : static_run.assignments) {
    EXPECT_EQ(rank, block.rect.rows.first / 320);
    EXPECT_EQ(rank, (block.rect.rows.end() - 1) / 320);
  }
  Simulation cyclic_run = make_simulation({10, 960, 1}, {ScheduleKind::kCyclic, 5}, workers);
  cyclic_run.run();
  EXPECT_EQ(cyclic_run.assignments.size(), 192U);
  for (const auto& [rank, block] : cyclic_run.assignments)
    EXPECT_EQ(rank, block.rect.rows.first / 5 % 3);
}

}  // namespace
}  // namespace mpitrace
