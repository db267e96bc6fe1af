#pragma once

#include <variant>

#include "master/cli/scene_list.h"
#include "master/report/work_record.h"
#include "master/run/picture_list.h"

// The messages between the master and the leaders of teams that are dealt pictures. They have a
// mailbox of their own, since the master may be a leader too.
//
//   master                             leader
//     | ---- Deal -----------------------> |   one to render, and one in reserve
//     | <--- Claim ----------------------- |   if the scene turns out to have further pictures
//     | ---- ClaimAnswer ----------------> |
//     | <--- PictureProgress ------------- |   now and then, during a long one
//     | <--- PictureReport --------------- |
//     | ---- Recall ---------------------> |   for an idle team
//     | <--- Returned -------------------- |   unless it has begun
//     | ---- Withdraw -------------------> |   to a lost leader, in case it wakes
//     | <--- StopRequest, TeamBroken ----- |   at any time
//     | ---- Dismiss --------------------> |   a picture that is under way is saved and reported
//     | <--- Dismissed ------------------- |
namespace mpitrace {

struct Deal {
  // This indexes the movie's scenes, or the animation's frames.
  int picture = 0;
  // This counts the Withdraw messages before it, since a later one may overtake it.
  int withdrawals = 0;
  // If this is set, a team that is now lost may have begun the picture.
  bool is_taken_over = false;
  bool previews = false;
  SceneFile scene{};
  // This has views only if the picture is a frame of the animation that the job has built.
  SceneSummary frame{};
};

struct Recall {
  int picture = 0;
};

// The leader's pictures have gone to others, so it must drop them and touch their files no more.
struct Withdraw {};

struct Dismiss {};

// The master has locked the names that a scene has as one still. These are its other names.
struct Claim {
  int picture = 0;
  std::vector<std::string> paths;
};

struct ClaimAnswer {
  int picture = 0;
  // This is empty if the names are the scene's.
  std::string refusal;
};

struct PictureProgress {
  double fraction = 0;
};

struct PictureReport {
  int picture = 0;
  Outcome outcome = Outcome::kFailed;
  // With kFailed, this is the cause, unless the remarks give it.
  Failure failure{ExitStatus::kBadInput, {}};
  // If this is set, the failure ends the job although it is one of bad input.
  bool ends_job = false;
  Remarks remarks{};
  bool resumed_checkpoint = false;
  WorkRecord work{};
};

struct Returned {
  int picture = 0;
};

struct StopRequest {
  std::string cause;
};

// The team cannot set another scene up, since a member is lost.
struct TeamBroken {};

struct Dismissed {
  // This counts the leader's earlier messages, which this short one may have overtaken.
  int messages = 0;
  // If this is set, a thread is still reading a scene, so the rank cannot end normally.
  bool is_reading = false;
};

using TeamMessage =
    std::variant<Deal, Recall, Withdraw, Dismiss, Claim, ClaimAnswer, PictureProgress,
                 PictureReport, Returned, StopRequest, TeamBroken, Dismissed>;

std::string pack_team_message(const TeamMessage& message);
TeamMessage unpack_team_message(std::string_view bytes);

}  // namespace mpitrace
