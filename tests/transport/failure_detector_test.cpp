#include "common/mpi/failure_detector.h"

#include <gmock/gmock.h>

#include <deque>
#include <set>

namespace mpitrace {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// As in Open MPI, a probe that finds nothing fetches a few messages for the next probes.
struct FakeChannel : HeartbeatChannel {
  int rank = 0;
  std::deque<FakeChannel>* network = nullptr;
  std::deque<Received> inbox;
  int fetched = 0;
  int sent = 0;
  std::vector<int> dead;

  void send(int to, Beat beat, std::span<const Silence> silences) override {
    ++sent;
    network->at(to).inbox.push_back({rank, beat, {silences.begin(), silences.end()}});
  }

  std::optional<Received> receive() override {
    if (fetched == 0) {
      fetched = std::min(16, static_cast<int>(inbox.size()));
      return std::nullopt;
    }
    --fetched;
    Received received = inbox.front();
    inbox.pop_front();
    return received;
  }

  std::vector<int> dead_ranks() override { return dead; }
};

// A master and its workers, whose detectors tick together on a fake clock.
struct FakeJob {
  static constexpr double kTimeout = 3;
  static constexpr double kTick = 0.125;

  explicit FakeJob(int ranks) : channels(ranks), timeouts(ranks) {
    for (int rank = 0; rank < ranks; ++rank) {
      channels[rank].rank = rank;
      channels[rank].network = &channels;
      timeouts[rank].set_worker_timeout(kTimeout);
      detectors.emplace_back(rank == 0 ? 1 : 0, rank == 0 ? ranks - 1 : 1, channels[rank],
                             timeouts[rank]);
    }
  }

  void run_for(double seconds, const std::set<int>& frozen = {}) {
    for (int tick = 0; tick < static_cast<int>(seconds / kTick); ++tick) {
      // The master ticks last, so that it hears the workers' heartbeats in the same tick.
      for (int rank = static_cast<int>(detectors.size()) - 1; rank >= 0; --rank) {
        if (!frozen.contains(rank)) detectors[rank].tick(kTick);
      }
    }
  }

  // Makes a team of the ranks from `leader` to the last.
  void form_team(int leader) {
    detectors[leader].start_vouching();
    for (int member = leader + 1; member < std::ssize(detectors); ++member) {
      detectors[0].watch_through(leader, member);
      detectors[leader].watch_through(member, member);
      detectors[member].watch_through(leader, 0);
    }
  }

  std::vector<LostRank> lost_by(int rank) const { return detectors[rank].lost(kTimeout); }

  std::deque<FakeChannel> channels;
  std::deque<Timeouts> timeouts;
  std::deque<FailureDetector> detectors;
};

TEST(Heartbeat, AHealthyJobLosesNoRankAndSendsSixBeatsInATimeout) {
  FakeJob job(4);
  job.run_for(10 * FakeJob::kTimeout);
  for (int rank = 0; rank < 4; ++rank) {
    EXPECT_THAT(job.lost_by(rank), IsEmpty());
    EXPECT_EQ(job.channels[rank].sent, rank == 0 ? 3 * 60 : 60);
  }
}

TEST(Heartbeat, AFrozenWorkerIsLostAfterTheTimeoutAndReturnsWhenItThaws) {
  FakeJob job(4);
  job.run_for(1);
  job.run_for(FakeJob::kTimeout, {2});
  EXPECT_THAT(job.lost_by(0), IsEmpty());
  job.run_for(FakeJob::kTick, {2});
  EXPECT_THAT(job.lost_by(0), ElementsAre(LostRank{2, false}));
  job.run_for(1);
  EXPECT_THAT(job.lost_by(0), IsEmpty());
}

TEST(Heartbeat, FewBeatsPileUpForAFrozenWorkerAndTheyGoOnWhenItThaws) {
  FakeJob job(3);
  job.run_for(20 * FakeJob::kTimeout, {2});
  EXPECT_EQ(job.channels[2].inbox.size(), 8);
  job.run_for(20 * FakeJob::kTimeout);
  for (int rank = 0; rank < 3; ++rank) EXPECT_THAT(job.lost_by(rank), IsEmpty());
}

TEST(Heartbeat, MembersFindTheMasterHoweverOftenTheyHaveBeenLate) {
  FakeJob job(3);
  job.form_team(1);
  for (int time = 0; time < 20; ++time) {
    job.run_for(FakeJob::kTimeout - 1, {time % 3});
    job.run_for(2);
  }
  job.run_for(5 * FakeJob::kTimeout, {1});
  for (const int rank : {0, 2}) EXPECT_THAT(job.lost_by(rank), ElementsAre(LostRank{1, false}));
}

TEST(Heartbeat, WorkersNoticeAFrozenMaster) {
  FakeJob job(3);
  job.run_for(FakeJob::kTimeout + 1, {0});
  for (const int worker : {1, 2}) EXPECT_THAT(job.lost_by(worker), ElementsAre(LostRank{0, false}));
}

TEST(Heartbeat, ADeadRankIsLostAtOnce) {
  FakeJob job(3);
  job.channels[0].dead = {1};
  job.run_for(FakeJob::kTick);
  EXPECT_THAT(job.lost_by(0), ElementsAre(LostRank{1, true}));
}

TEST(Heartbeat, OneWorkersStopSignalReachesEveryRank) {
  FakeJob job(4);
  job.run_for(2);
  EXPECT_FALSE(job.timeouts[1].is_stopping());
  job.timeouts[3].note_stopping_peer();
  job.run_for(2);
  for (const Timeouts& timeouts : job.timeouts) EXPECT_TRUE(timeouts.is_stopping());
}

TEST(Heartbeat, TheMasterHearsThousandsOfWorkersInOneTickAndFindsTheSilentOne) {
  FakeJob job(5001);
  job.run_for(1, {1234});
  EXPECT_THAT(job.detectors[0].lost(0), ElementsAre(LostRank{1234, false}));
}

TEST(Heartbeat, TheMasterExchangesBeatsOnlyWithATeamsLeader) {
  FakeJob job(65);
  job.form_team(1);
  job.run_for(10 * FakeJob::kTimeout);
  EXPECT_EQ(job.channels[0].sent, 60);
  EXPECT_EQ(job.channels[1].sent, 64 * 60);
  EXPECT_EQ(job.channels[2].sent, 60);
  for (int rank = 0; rank < 65; ++rank) EXPECT_THAT(job.lost_by(rank), IsEmpty());
}

TEST(Heartbeat, ALeaderReportsAFrozenMember) {
  FakeJob job(5);
  job.form_team(1);
  job.run_for(1);
  job.run_for(FakeJob::kTimeout - 1, {3});
  EXPECT_THAT(job.lost_by(0), IsEmpty());
  job.run_for(2, {3});
  for (const int rank : {0, 1}) EXPECT_THAT(job.lost_by(rank), ElementsAre(LostRank{3, false}));
  job.run_for(1);
  EXPECT_THAT(job.lost_by(0), IsEmpty());
}

TEST(Heartbeat, MembersAndTheMasterFindEachOtherWhenTheLeaderFreezes) {
  FakeJob job(4);
  job.form_team(1);
  job.run_for(1);
  job.run_for(FakeJob::kTimeout + 0.5, {1});
  for (int tick = 0; tick < 100; ++tick) {
    for (const int rank : {0, 2, 3})
      ASSERT_THAT(job.lost_by(rank), ElementsAre(LostRank{1, false})) << rank;
    job.run_for(FakeJob::kTick, {1});
  }
}

TEST(Heartbeat, MembersNoticeAFrozenMasterThroughTheirLeader) {
  FakeJob job(3);
  job.form_team(1);
  job.run_for(FakeJob::kTimeout + 1.5, {0});
  EXPECT_THAT(job.lost_by(2), ElementsAre(LostRank{0, false}));
}

TEST(Heartbeat, ListeningEndsWhileAPeerKeepsSending) {
  FakeJob job(4);
  job.channels[0].inbox.assign(10'000, {2, Beat::kLast});
  job.detectors[0].listen();
  EXPECT_FALSE(job.channels[0].inbox.empty());
  EXPECT_EQ(job.detectors[0].latest(2), Beat::kLast);
}

}  // namespace
}  // namespace mpitrace
