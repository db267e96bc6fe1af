#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/mpi/world.h"

namespace mpitrace {

inline constexpr double kDefaultTimeout = 30;

struct LostRank {
  int rank = 0;
  // MPI has said so. Otherwise it is only silent, and may be frozen.
  bool dead = false;

  bool operator==(const LostRank&) const = default;
};

// A thread that exchanges pulses between the master and each worker, however long a block takes.
// It sees to it that the job ends: a worker whose master falls silent aborts it, as does a master
// that loses a worker during set-up, and any rank that is stuck inside MPI.
class Lifeline {
 public:
  explicit Lifeline(const World& world);
  ~Lifeline();

  // These three are the master's. Workers learn the time-out from its pulses.
  void set_timeout(double seconds);
  void tolerate_losses(bool tolerate);
  // A silent rank leaves the list if it speaks again.
  std::vector<LostRank> lost() const;

  // Stops the pulses. From now on, a rank that takes too long ends the job with that status.
  void start_leaving(ExitStatus status);
  // After that, if no rank is lost: to be called until it says that no pulse is under way.
  bool end_pulses();

 private:
  class Keeper;
  std::unique_ptr<Keeper> keeper_;
};

}  // namespace mpitrace
