#include "master/teams/dealer.h"

#include <unistd.h>

#include "common/base/overloaded.h"
#include "common/formats/text/words.h"
#include "master/teams/form_teams.h"
#include "master/teams/picture_queue.h"
#include "master/teams/remark_filter.h"
#include "master/teams/team_leader.h"
#include "master/teams/team_recorder.h"

namespace mpitrace {
namespace {

// If the master is in no team, it gets the last one to itself, for when all others are lost.
std::vector<Team> with_team_for_master(std::vector<Team> teams, const JoinTeam& own) {
  if (teams[0][0].rank != kMasterRank) teams.push_back(own.ranks);
  return teams;
}

// The master's side of the protocol in team_messages.h. The master's own leader calls step()
// whenever it has a moment, so dealing needs no core of its own.
class Dealer {
 public:
  Dealer(Job& job, const std::vector<Team>& teams, const JoinTeam& own,
         const DealtPictures& pictures, std::unique_ptr<BlockRenderer> renderer)
      : job_(job),
        pictures_(pictures),
        teams_(with_team_for_master(teams, own)),
        own_team_(teams_.size() > teams.size() ? static_cast<int>(teams.size()) : 0),
        states_(teams_.size()),
        queue_(static_cast<int>(teams_.size()), pictures.finished),
        recorder_(job.record, teams_, job.since_start.seconds()),
        mailbox_(job.rank.leaders_mailbox()),
        leader_(job.rank, own, job.options, job.make_renderer, std::move(renderer), job.since_start,
                {[this](TeamMessage message) { own_messages_.push_back(std::move(message)); },
                 [this] { return step(); }}) {
    for (int team = 0; team < std::ssize(teams_); ++team) team_of_leader_[leader_of(team)] = team;
    if (own_team_ > 0) queue_.disable(own_team_);
    filter_.unseen_of(job.options.scene, pictures.told);
  }

  DealingResult run() {
    leader_.run();
    for (IdleWait idle; !all_have_left();) step() ? idle.reset() : idle.pause();
    recorder_.close(pictures_.work, job_.since_start.seconds());
    clean_up_after_lost_teams();
    return conclude();
  }

 private:
  struct TeamState {
    bool is_lost = false;
    bool is_broken = false;
    // This is the fraction of its current picture that the team has stored.
    double progress = 0;
    int withdrawals = 0;
    int messages = 0;
    std::optional<int> messages_in_all;

    bool has_left() const { return messages_in_all == messages; }
  };

  int leader_of(int team) const { return teams_[team][0].rank; }

  bool all_have_left() const {
    return std::ranges::all_of(states_, [](auto& team) { return team.has_left() || team.is_lost; });
  }

  // An exception must not pass through the leader, which may be in the middle of a set-up.
  bool step() {
    bool has_news = false;
    try {
      while (take_next_message()) has_news = true;
      if (job_.since_start.seconds() >= next_housekeeping_s_) do_housekeeping();
      if (queue_.unfinished() == 0) dismiss_all();
      while (const auto order = is_dismissing_ ? std::nullopt : queue_.next()) give(*order);
    } catch (const std::exception& error) {
      fail(describe_failure(error));
    }
    return has_news;
  }

  bool take_next_message() {
    if (!own_messages_.empty()) {
      TeamMessage message = std::move(own_messages_.front());
      own_messages_.pop_front();
      take(own_team_, message);
      return true;
    }
    const std::optional<RawMessage> incoming = mailbox_.poll();
    if (!incoming) return false;
    TeamMessage message = unpack_team_message(incoming->bytes);
    take(team_of_leader_.at(incoming->sender), message);
    return true;
  }

  void send(int team, TeamMessage message) {
    if (team == own_team_) return leader_.take(std::move(message));
    mailbox_.send(leader_of(team), pack_team_message(message));
  }

  void give(const PictureQueue::Order& order) {
    if (order.is_recall) return send(order.team, Recall{order.picture});
    Deal deal = pictures_.deal_of(order.picture);
    deal.picture = order.picture;
    deal.withdrawals = states_[order.team].withdrawals;
    deal.is_taken_over = taken_over_.contains(order.picture);
    if (!queue_.is_enabled(previewing_team_)) previewing_team_ = order.team;
    deal.previews = order.team == previewing_team_;
    send(order.team, std::move(deal));
  }

  void take(int team, TeamMessage& message) {
    TeamState& state = states_[team];
    if (!std::holds_alternative<Dismissed>(message)) ++state.messages;
    std::visit(Overloaded{[&](PictureReport& report) { take(team, report); },
                          [&](Claim& claim) { answer(team, claim); },
                          [&](PictureProgress& news) { state.progress = news.fraction; },
                          [&](Returned& returned) { queue_.give_back(team, returned.picture); },
                          [&](StopRequest& request) { stop("stopped by " + request.cause); },
                          [&](TeamBroken&) {
                            state.is_broken = true;
                            job_.control.note_stuck_workers();
                            lose(team, "has lost a rank");
                          },
                          [&](Dismissed& last) {
                            state.messages_in_all = last.messages;
                            if (last.is_reading) job_.control.note_stuck_workers();
                          },
                          [](auto&) {}},
               message);
  }

  void answer(int team, const Claim& claim) {
    ClaimAnswer answer{claim.picture, {}};
    try {
      pictures_.claim(claim);
    } catch (const InputError& error) {
      answer.refusal = error.what();
    }
    send(team, std::move(answer));
  }

  void take(int team, PictureReport& report) {
    const int picture = report.picture;
    states_[team].progress = 0;
    if (report.outcome == Outcome::kFailed) {
      // A team that was lost may have run into the files of the one that has taken over.
      if (std::ranges::count(queue_.held_by(team), picture) == 0) return;
      if (report.ends_job || report.failure.status != ExitStatus::kBadInput ||
          pictures_.work != TeamWork::kScenes)
        return fail(report.failure);
    }
    // A picture that a broken team has stopped goes back with its TeamBroken message.
    if (report.outcome == Outcome::kStopped && !is_dismissing_) return;
    if (report.outcome == Outcome::kRendered) pictures_.note_finished(picture);
    if (report.outcome == Outcome::kStopped ? queue_.is_finished(picture)
                                            : !queue_.finish(team, picture))
      return;

    print_remarks_of(report);
    if (report.outcome == Outcome::kFailed) result_.bad.push_back(picture);
    result_.rendered += report.outcome == Outcome::kRendered ? 1 : 0;
    if (report.outcome == Outcome::kSkipped && !job_.options.read_options.check) {
      ++result_.skipped;
      job_.progress.discount(1.0 / static_cast<double>(pictures_.finished.size()));
    }
    resumed_checkpoints_ += report.resumed_checkpoint ? 1 : 0;
    recorder_.add(team, picture, std::move(report.work));
  }

  void print_remarks_of(PictureReport& report) {
    const std::string& scene = report.work.pictures.at(0).scene;
    Remarks remarks = filter_.unseen_of(scene, std::move(report.remarks));
    if (const std::string& cause = report.failure.message; !cause.empty()) {
      const std::string name = printable(scene);
      const bool names_scene = cause.find(name) != std::string::npos;
      remarks.failed = true;
      remarks.diagnostics +=
          fmt::format("mpitrace: error: {}{}\n", names_scene ? "" : name + ": ", cause);
    }
    if (remarks.diagnostics.empty() && remarks.notes.empty()) return;
    job_.interrupt_progress();
    print_remarks(job_.options, remarks);
  }

  void do_housekeeping() {
    constexpr double kInterval = 0.02;
    next_housekeeping_s_ = job_.since_start.seconds() + kInterval;
    std::set<int> lost;
    for (const LostRank& rank : job_.rank.heartbeat.lost()) lost.insert(rank.rank);
    const auto count = static_cast<double>(pictures_.finished.size());
    double done = count - queue_.unfinished();
    for (int team = 0; team < std::ssize(teams_); ++team) {
      TeamState& state = states_[team];
      const bool was_lost = std::exchange(state.is_lost, lost.contains(leader_of(team)));
      if (state.is_lost && !was_lost) lose(team, "is lost");
      if (was_lost && !state.is_lost && !state.is_broken) queue_.enable(team);
      done += state.progress;
    }
    if (is_dismissing_ || queue_.unfinished() == 0) return;
    if (done < count) job_.show_progress(done / count);
    if (queue_.has_enabled_team()) return;
    // One rank would take far too long over the work of many.
    if (job_.rank.world.size() > kMaxRanksForARenderingDealer)
      return stop("stopped, since every team has lost a rank,");
    leader_.go_alone();
    states_[own_team_].is_broken = false;
    queue_.enable(own_team_);
  }

  void lose(int team, std::string_view what) {
    has_lost_a_team_ = true;
    if (!queue_.is_enabled(team)) return;
    taken_over_.insert(queue_.held_by(team).begin(), queue_.held_by(team).end());
    queue_.disable(team);
    ++states_[team].withdrawals;
    send(team, Withdraw{});
    states_[team].progress = 0;
    job_.interrupt_progress();
    Console(stderr).print(fmt::format(
        "mpitrace: warning: team {}, led by rank {}, {}; its pictures are dealt again\n", team,
        leader_of(team), what));
  }

  void stop(const std::string& cause) {
    if (stop_cause_.empty()) stop_cause_ = cause;
    dismiss_all();
  }

  void fail(const Failure& failure) {
    if (!failure_) failure_ = failure;
    dismiss_all();
  }

  void dismiss_all() {
    if (std::exchange(is_dismissing_, true)) return;
    for (int team = 0; team < std::ssize(teams_); ++team) send(team, Dismiss{});
  }

  void clean_up_after_lost_teams() {
    if (!has_lost_a_team_) return;
    // A leader that wakes later may be in the middle of a picture.
    if (!std::ranges::all_of(states_, &TeamState::has_left)) job_.control.note_stuck_workers();
    if (job_.options.read_options.check) return;
    job_.lock().fence_off_borrowers();
    for (const int picture : taken_over_) {
      if (!queue_.is_finished(picture) || std::ranges::count(result_.bad, picture) > 0) continue;
      unlink(pictures_.checkpoint_of(picture).c_str());
      // The lost team may have finished a second copy, and not reported it.
      pictures_.note_finished(picture);
    }
  }

  DealingResult conclude() {
    result_.has_work_left = queue_.unfinished() > 0;
    if (result_.has_work_left || !result_.bad.empty()) job_.interrupt_progress();
    if (failure_) throw_failure(*failure_);
    std::ranges::sort(result_.bad);
    if (!result_.has_work_left) job_.show_progress(1);
    if (resumed_checkpoints_ > 0)
      job_.console.print(fmt::format("resumed {}\n", counted(resumed_checkpoints_, "checkpoint")));
    if (filter_.repeats() > 0) {
      print_note(job_.options, fmt::format("the warnings or notes of {} were like earlier ones",
                                           counted(filter_.repeats(), "more scene")));
    }
    if (!result_.has_work_left) return result_;
    const std::string stopped =
        fmt::format("{} with {} of {} left", stop_cause_, queue_.unfinished(),
                    counted(pictures_.finished.size(), "frame"));
    // With nothing to resume from, stopping early is a failure.
    if (!writes_only_files(job_.options) ||
        (job_.options.checkpoint_every_s == Options::kNever && result_.rendered == 0))
      throw std::runtime_error(stopped + ", and no checkpoint");
    Console(stderr).print(fmt::format("mpitrace: {}; give --resume to go on\n", stopped));
    return result_;
  }

  Job& job_;
  const DealtPictures& pictures_;
  const std::vector<Team> teams_;
  const int own_team_;
  std::vector<TeamState> states_;
  std::map<int, int> team_of_leader_;
  PictureQueue queue_;
  TeamRecorder recorder_;
  RemarkFilter filter_;
  Mailbox& mailbox_;
  std::deque<TeamMessage> own_messages_;
  TeamLeader leader_;

  std::set<int> taken_over_;
  bool has_lost_a_team_ = false;
  int previewing_team_ = 0;
  double next_housekeeping_s_ = 0;
  bool is_dismissing_ = false;
  std::string stop_cause_;
  std::optional<Failure> failure_;
  int resumed_checkpoints_ = 0;
  DealingResult result_;
};

}  // namespace

DealingResult deal_pictures(Job& job, const std::vector<Team>& teams, const DealtPictures& pictures,
                            std::unique_ptr<BlockRenderer> renderer) {
  const double start_s = job.since_start.seconds();
  const JoinTeam own = form_teams(job, pictures.work, teams);
  job.note_phase(&Phases::startup_s, start_s);
  return Dealer(job, teams, own, pictures, std::move(renderer)).run();
}

}  // namespace mpitrace
