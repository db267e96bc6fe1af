#include "master/teams/picture_queue.h"

#include <algorithm>
#include <utility>

namespace mpitrace {

PictureQueue::PictureQueue(int teams, std::vector<bool> finished)
    : teams_(teams), enabled_(teams), finished_(std::move(finished)) {
  for (int picture = 0; picture < std::ssize(finished_); ++picture) {
    if (!finished_[picture]) waiting_.insert(waiting_.end(), picture);
  }
  unfinished_ = static_cast<int>(waiting_.size());
  for (int team = 0; team < teams; ++team) file(team);
}

void PictureQueue::file(int team) {
  for (std::set<int>* teams : {&idle_, &without_reserve_, &with_reserve_}) teams->erase(team);
  const auto& [held, is_enabled, is_recalling] = teams_[team];
  if (!is_enabled || is_recalling) return;
  (held.empty() ? idle_ : held.size() == 1 ? without_reserve_ : with_reserve_).insert(team);
}

std::optional<PictureQueue::Order> PictureQueue::next() {
  if (waiting_.empty()) {
    if (idle_.size() <= recalls_ || with_reserve_.empty()) return std::nullopt;
    const int team = *with_reserve_.begin();
    teams_[team].is_recalling = true;
    ++recalls_;
    file(team);
    return Order{team, teams_[team].held.back(), true};
  }
  if (idle_.empty() && without_reserve_.empty()) return std::nullopt;
  const int team = *(idle_.empty() ? without_reserve_ : idle_).begin();
  const int picture = waiting_.extract(waiting_.begin()).value();
  teams_[team].held.push_back(picture);
  file(team);
  return Order{team, picture};
}

// A recall is over once the team holds one picture less, whichever that is.
void PictureQueue::release(int team, int picture) {
  TeamState& state = teams_[team];
  if (std::erase(state.held, picture) > 0 && std::exchange(state.is_recalling, false)) --recalls_;
  file(team);
}

bool PictureQueue::finish(int team, int picture) {
  release(team, picture);
  if (finished_[picture]) return false;
  finished_[picture] = true;
  waiting_.erase(picture);
  --unfinished_;
  return true;
}

void PictureQueue::give_back(int team, int picture) {
  // The picture has gone to another team already if this one was disabled meanwhile.
  if (std::ranges::count(teams_[team].held, picture) > 0 && !finished_[picture])
    waiting_.insert(picture);
  release(team, picture);
}

void PictureQueue::disable(int team) {
  if (!std::exchange(teams_[team].is_enabled, false)) return;
  --enabled_;
  while (!teams_[team].held.empty()) give_back(team, teams_[team].held.back());
  file(team);
}

void PictureQueue::enable(int team) {
  if (!std::exchange(teams_[team].is_enabled, true)) ++enabled_;
  file(team);
}

}  // namespace mpitrace
