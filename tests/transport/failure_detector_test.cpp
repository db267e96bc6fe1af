#include "common/mpi/failure_detector.h"

#include <gtest/gtest.h>

#include <deque>

namespace mpitrace {
namespace {

using Received = FailureDetector::Received;

// As in Open MPI, a probe that finds nothing fetches a few messages for the next ones.
struct SlowNetwork {
  std::deque<int> senders;
  int fetched = 0;

  std::optional<Received> probe() {
    if (fetched == 0) {
      fetched = std::min(16, static_cast<int>(senders.size()));
      return std::nullopt;
    }
    --fetched;
    const Received received{senders.front()};
    senders.pop_front();
    return received;
  }
};

TEST(FailureDetector, HearsThousandsOfPeersInOneTickAndMissesTheSilentOne) {
  constexpr int kPeers = 5000;
  constexpr int kSilent = 1234;
  FailureDetector detector(kPeers);
  SlowNetwork network;
  for (int tick = 0; tick < 4; ++tick) {
    for (int peer = 0; peer < kPeers; ++peer) {
      if (peer != kSilent) network.senders.push_back(peer);
    }
    detector.advance(0.25);
    detector.listen([&] { return network.probe(); });
  }
  for (int peer = 0; peer < kPeers; ++peer)
    ASSERT_EQ(detector.silence(peer), peer == kSilent ? 1 : 0) << peer;
}

TEST(FailureDetector, StopsListeningToAnEndlessStream) {
  FailureDetector detector(3);
  int polls = 0;
  detector.listen([&]() -> std::optional<Received> {
    if (++polls > 10'000) return std::nullopt;
    return Received{1, Beat::kStopping};
  });
  EXPECT_LT(polls, 10'000);
  EXPECT_EQ(detector.latest(1), Beat::kStopping);
}

}  // namespace
}  // namespace mpitrace
