#pragma once

#include <optional>
#include <set>
#include <vector>

namespace mpitrace {

// Decides which team renders which picture. It uses no MPI and no clock.
//
// Pictures go out in order, on demand. A team holds one in reserve, so that it need not wait for
// the master and can read ahead. Once none is left for an idle team, a reserve is recalled for it,
// which is a form of work stealing.
class PictureQueue {
 public:
  struct Order {
    int team = 0;
    int picture = 0;
    // If this is set, the team is to give the picture back, unless it has begun it.
    bool is_recall = false;
  };

  // `finished` says which pictures need no rendering.
  PictureQueue(int teams, std::vector<bool> finished);

  // Returns nothing if no team is to be told anything now.
  std::optional<Order> next();

  // Takes a picture that a team has finished with. Returns false if another has done so before.
  bool finish(int team, int picture);
  void give_back(int team, int picture);

  // Takes all of a team's pictures back. The team gets no more until it is enabled.
  void disable(int team);
  void enable(int team);
  bool is_enabled(int team) const { return teams_[team].is_enabled; }
  bool has_enabled_team() const { return enabled_ > 0; }
  const std::vector<int>& held_by(int team) const { return teams_[team].held; }

  bool is_finished(int picture) const { return finished_[picture]; }
  int unfinished() const { return unfinished_; }

 private:
  struct TeamState {
    std::vector<int> held;
    bool is_enabled = true;
    bool is_recalling = false;
  };

  void release(int team, int picture);
  // Puts the team into the set that suits its state.
  void file(int team);

  std::vector<TeamState> teams_;
  int enabled_;
  std::vector<bool> finished_;
  int unfinished_ = 0;
  std::set<int> waiting_;
  // These are the enabled teams that hold no picture, one, and a reserve that is not recalled.
  std::set<int> idle_;
  std::set<int> without_reserve_;
  std::set<int> with_reserve_;
  std::size_t recalls_ = 0;
};

}  // namespace mpitrace
