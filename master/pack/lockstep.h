#pragma once

#include <functional>

#include "common/formats/particles/frame_archive.h"
#include "common/mpi/collectives.h"

namespace mpitrace {

// A failure of which all ranks know, so that they leave their collective calls together.
class SharedFailure : public std::runtime_error {
 public:
  explicit SharedFailure(const Failure& failure)
      : std::runtime_error(failure.message), status(failure.status) {}

  ExitStatus status;
};

// Lets all the ranks take the same steps. A step makes no collective call itself. If it throws on
// any rank, all throw the SharedFailure of the lowest such rank.
class Lockstep {
 public:
  explicit Lockstep(const World& its_world) : world(its_world) {}

  void run(const std::function<void()>& step) const;

  // Returns what the step returns on each rank.
  template <class Step>
  auto gather(const Step& step) const {
    using Result = std::invoke_result_t<Step>;
    std::string own;
    run([&] { own = to_archive(step()); });
    std::vector<Result> results;
    for (const std::string& bytes : all_gather(world, std::move(own)))
      results.push_back(from_archive<Result>(bytes));
    return results;
  }

  // Returns the first rank's result, after add() has been called on it with each of the others.
  template <class Step>
  auto sum(const Step& step) const {
    auto results = gather(step);
    for (std::size_t rank = 1; rank < results.size(); ++rank) results[0].add(results[rank]);
    return std::move(results[0]);
  }

  const World& world;
};

// A long step calls this now and then. It throws after a stop signal.
void throw_if_stopped();

}  // namespace mpitrace
