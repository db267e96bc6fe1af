#pragma once

#include "master/run/job.h"
#include "master/teams/team_messages.h"

namespace mpitrace {

// The pictures that the master deals to teams: a movie's scenes, or an animation's frames.
struct DealtPictures {
  TeamWork work = TeamWork::kScenes;
  // This says which pictures need no rendering, and so how many there are.
  std::vector<bool> finished;
  // These get a picture's index.
  std::function<Deal(int)> deal_of;
  std::function<std::filesystem::path(int)> checkpoint_of;
  // This is called when a team has finished a picture, which may happen repeatedly.
  std::function<void(int)> note_finished = [](int) {};
  // This throws InputError to refuse the claim.
  std::function<void(const Claim&)> claim{};
  // The master has printed these remarks about the job's first scene, so they are not repeated.
  Remarks told{};
};

struct DealingResult {
  int rendered = 0;
  int skipped = 0;
  // These are the scenes that are bad, in order. A bad frame of an animation ends the job.
  std::vector<int> bad;
  bool has_work_left = false;
};

// Forms the teams, and deals them the pictures until all are finished or the job must stop; it then
// prints why. `renderer` holds the job's built scene, if it has one. A failure that is no scene's
// fault is thrown, once all teams have saved their work.
DealingResult deal_pictures(Job& job, const std::vector<Team>& teams, const DealtPictures& pictures,
                            std::unique_ptr<BlockRenderer> renderer = nullptr);

}  // namespace mpitrace
