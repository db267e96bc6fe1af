#pragma once

#include <deque>
#include <memory>

#include "common/base/background_task.h"
#include "master/run/worker_pool.h"
#include "master/teams/team_messages.h"

namespace mpitrace {

// The leader's side of the protocol in team_messages.h. It reads the scenes that it is dealt, has
// its team render them, and writes their files.
class TeamLeader {
 public:
  // The way to the master, which on rank 0 needs no MPI.
  struct Link {
    std::function<void(TeamMessage)> send;
    // This passes the master's messages to take(), and returns whether anything happened.
    std::function<bool()> poll;
  };

  // `renderer` holds the job's built scene, if it has one. `clock` shows the master's time.
  TeamLeader(Rank& rank, const JoinTeam& team, Options options, RendererFactory make_renderer,
             std::unique_ptr<BlockRenderer> renderer, const Stopwatch& clock, Link link);
  ~TeamLeader();
  TeamLeader(const TeamLeader&) = delete;
  TeamLeader& operator=(const TeamLeader&) = delete;

  // Returns once the leader is dismissed.
  void run();

  void take(TeamMessage message);
  // Lets the leader of a broken team render again, without its members.
  void go_alone();

 private:
  struct Pending;

  bool poll();
  // Keeps a picture that is no longer wanted until its scene is read, which cannot be interrupted.
  void drop(std::unique_ptr<Pending> pending);
  void drop_waiting();
  void send(TeamMessage message);
  void start_reading(Pending& pending);
  void render_next();
  void send_report(Pending& pending, PictureReport report, double start_s);
  void render(Pending& pending, PictureReport& report);
  void render_scene(Pending& pending, PictureReport& report);
  // Returns false if the leader is dismissed before the master has answered.
  bool claim_further_names(Pending& pending, const PictureList& pictures);
  void run_pictures(Pending& pending, PictureList& pictures, const OutputLock& lock,
                    PictureReport& report);

  Rank& rank_;
  const JoinTeam team_;
  const Options options_;
  const RendererFactory make_renderer_;
  const Stopwatch& clock_;
  const Link link_;
  WorkerPool pool_;

  std::deque<std::unique_ptr<Pending>> waiting_;
  Pending* current_ = nullptr;
  std::vector<std::unique_ptr<Pending>> dropped_;
  // This is set from when a picture's scene is read until the picture is reported.
  bool is_rendering_ = false;
  // Scenes that threads can share are read sooner by all of them in turn than by one ahead.
  bool reads_ahead_ = true;
  bool has_advanced_ = false;
  bool has_asked_to_stop_ = false;
  bool is_broken_ = false;
  bool is_dismissed_ = false;
  int messages_sent_ = 0;
  int withdrawals_ = 0;
};

// This is the TeamLead of every rank but the master.
void lead_team(Rank& rank, const JoinTeam& team, const RendererFactory& make_renderer,
               std::unique_ptr<BlockRenderer> renderer);

}  // namespace mpitrace
