#include "master/teams/team_leader.h"

#include <csignal>

#include "common/base/overloaded.h"
#include "master/cli/command_line.h"
#include "master/output/process_tag.h"
#include "master/run/finished_still.h"
#include "master/run/picture_names.h"
#include "master/run/scene_run.h"

namespace mpitrace {
namespace {

std::vector<int> members_in(const JoinTeam& team) {
  return numbers_of({team.ranks.begin() + 1, team.ranks.end()});
}

// This is thrown to leave a picture that has been withdrawn, without saving it.
struct Withdrawn {};

}  // namespace

// A picture that the leader has been dealt, and what reading its scene has given.
struct TeamLeader::Pending {
  Deal deal;
  Options options;
  bool is_recalled = false;
  std::optional<ClaimAnswer> answer{};
  std::optional<Manifest> finished{};
  std::optional<LoadedScene> loaded{};
  Remarks remarks{};
  double read_s = 0;
  // This is true if the reading has kept several threads busy.
  bool was_read_in_parallel = false;
  // The task is declared last, so that it ends before the rest is destroyed.
  std::optional<BackgroundTask> reading{};

  bool is_built() const { return !deal.frame.views.empty(); }
  bool is_being_read() const { return reading && !reading->has_ended(); }
};

TeamLeader::TeamLeader(Rank& rank, const JoinTeam& team, Options options,
                       RendererFactory make_renderer, std::unique_ptr<BlockRenderer> renderer,
                       const Stopwatch& clock, Link link)
    : rank_(rank),
      team_(team),
      options_(std::move(options)),
      make_renderer_(std::move(make_renderer)),
      clock_(clock),
      link_(std::move(link)),
      pool_(rank, members_in(team), make_renderer_, std::move(renderer)) {
  pool_.tolerate_losses_in_set_up();
  rank_.heartbeat.tolerate_losses(true);
  rank_.world.set_while_waiting([this] {
    poll();
    if (team_.work != TeamWork::kScenes) return;
    pool_.take_losses();
    if (!pool_.has_all_workers()) throw RankLost();
  });
}

TeamLeader::~TeamLeader() { rank_.world.set_while_waiting({}); }

void TeamLeader::run() {
  for (IdleWait idle; !is_dismissed_;) {
    pool_.drain();
    const bool has_news = poll();
    const bool renders = !waiting_.empty() && !is_dismissed_ && !has_asked_to_stop_;
    if (renders) render_next();
    has_news || renders ? idle.reset() : idle.pause();
  }
  drop_waiting();
  constexpr double kLongestWaitForReading = 2;
  const Stopwatch clock;
  for (IdleWait idle; !dropped_.empty() && clock.seconds() < kLongestWaitForReading; idle.pause())
    poll();
  link_.send(Dismissed{messages_sent_, !dropped_.empty()});
  // The job ends by an abort now, and these must outlive their threads until then.
  for (std::unique_ptr<Pending>& pending : dropped_) std::ignore = pending.release();
}

void TeamLeader::drop(std::unique_ptr<Pending> pending) {
  if (pending->is_being_read()) dropped_.push_back(std::move(pending));
}

void TeamLeader::drop_waiting() {
  for (std::unique_ptr<Pending>& pending : waiting_) drop(std::move(pending));
  waiting_.clear();
}

void TeamLeader::send(TeamMessage message) {
  ++messages_sent_;
  link_.send(std::move(message));
}

bool TeamLeader::poll() {
  const auto cause = reason_to_stop(pool_, options_, clock_.seconds(), has_advanced_);
  if (cause && !std::exchange(has_asked_to_stop_, true)) send(StopRequest{*cause});
  const bool has_news = link_.poll();
  std::erase_if(dropped_, [](const auto& pending) { return !pending->is_being_read(); });
  // The team's other cores would idle while the next scene is read, so that is read ahead.
  if (is_rendering_ && reads_ahead_ && threads_of(team_.ranks) > 1 && !waiting_.empty() &&
      !is_dismissed_)
    start_reading(*waiting_.front());
  return has_news;
}

void TeamLeader::take(TeamMessage message) {
  std::visit(Overloaded{[&](Deal& deal) {
                          if (is_broken_ || deal.withdrawals < withdrawals_) return;
                          Options options = options_;
                          if (deal.frame.views.empty())
                            options = options_for_scene(options, deal.scene);
                          options.has_checkpoint_per_picture = true;
                          if (!deal.previews) options.preview.clear();
                          if (deal.is_taken_over && options.if_exists != IfExists::kResume)
                            options.if_exists = IfExists::kResumeOrSetAside;
                          waiting_.push_back(std::make_unique<Pending>(
                              Pending{std::move(deal), std::move(options)}));
                        },
                        [&](Recall& recall) {
                          for (const std::unique_ptr<Pending>& pending : waiting_) {
                            if (pending->deal.picture == recall.picture &&
                                !std::exchange(pending->is_recalled, true))
                              send(Returned{recall.picture});
                          }
                        },
                        [&](Withdraw&) {
                          ++withdrawals_;
                          drop_waiting();
                          if (current_ != nullptr) current_->is_recalled = true;
                        },
                        [&](ClaimAnswer& answer) {
                          if (current_ != nullptr && current_->deal.picture == answer.picture)
                            current_->answer = std::move(answer);
                        },
                        [&](Dismiss&) { is_dismissed_ = true; }, [](auto&) {}},
             message);
}

void TeamLeader::go_alone() {
  pool_.go_alone();
  is_broken_ = false;
}

void TeamLeader::start_reading(Pending& pending) {
  if (pending.reading || pending.is_built() || pending.is_recalled) return;
  // One thread reads ahead, so as not to slow the team.
  const Readers readers = is_rendering_ ? Readers() : readers_of_group(rank_.world, options_);
  pending.reading.emplace([&pending, readers, make_renderer = make_renderer_] {
    const Stopwatch clock;
    const double cpu_before = process_cpu_seconds();
    pending.finished = find_finished_still(pending.options);
    if (!pending.finished)
      pending.loaded = load_scene(pending.options, make_renderer, pending.remarks, readers);
    pending.read_s = clock.seconds();
    const double busy_threads = (process_cpu_seconds() - cpu_before) / pending.read_s;
    pending.was_read_in_parallel = readers.threads > 1 && busy_threads > 1 + readers.threads / 4.0;
  });
}

void TeamLeader::render_next() {
  std::unique_ptr<Pending> pending = std::move(waiting_.front());
  waiting_.pop_front();
  if (pending->is_recalled) return drop(std::move(pending));
  current_ = pending.get();
  PictureReport report{pending->deal.picture, Outcome::kStopped};
  const double start_s = clock_.seconds();
  try {
    render(*pending, report);
  } catch (const Withdrawn&) {
    report.outcome = Outcome::kStopped;
  } catch (const RankLost&) {
    is_broken_ = true;
  } catch (const StoppedEarly&) {
    // The time limit stops a picture only once it has stored a strip.
    has_advanced_ |= clock_.seconds() >= options_.time_limit_s;
    // The request to stop must come before the report. The only other cause is a lost member.
    is_rendering_ = false;
    poll();
    is_broken_ = !has_asked_to_stop_ && !is_dismissed_;
  } catch (const std::exception& error) {
    report.outcome = Outcome::kFailed;
    report.failure = describe_failure(error);
  }
  current_ = nullptr;
  is_rendering_ = false;
  has_advanced_ |= report.outcome == Outcome::kRendered;
  report.work = std::exchange(pool_.record(), {});
  if (!pending->is_being_read() && (!pending->is_recalled || report.outcome == Outcome::kRendered))
    send_report(*pending, std::move(report), start_s);
  drop(std::move(pending));

  pool_.take_losses();
  is_broken_ = team_.work == TeamWork::kScenes && (is_broken_ || !pool_.has_all_workers());
  if (!is_broken_) return;
  drop_waiting();
  send(TeamBroken{});
}

void TeamLeader::send_report(Pending& pending, PictureReport report, double start_s) {
  report.remarks = std::move(pending.remarks);
  std::vector<PictureRecord>& pictures = report.work.pictures;
  if (pictures.empty()) {
    pictures.push_back({pending.options.scene, pending.deal.scene.frame, {}, report.outcome});
    pictures[0].end_s = clock_.seconds();
  }
  for (PictureRecord& picture : pictures) {
    if (picture.outcome == Outcome::kStopped) picture.outcome = report.outcome;
  }
  // The team's phase is its wait for the scene, but the picture's is all of the reading.
  pictures[0].phases.parse_s = pending.read_s;
  pictures[0].start_s = start_s;
  send(std::move(report));
}

void TeamLeader::render(Pending& pending, PictureReport& report) {
  if (!pending.is_built()) return render_scene(pending, report);
  PictureList pictures(pending.deal.frame, pending.options);
  run_pictures(pending, pictures, OutputLock::borrow(pictures.all_paths(), team_.tag), report);
}

void TeamLeader::render_scene(Pending& pending, PictureReport& report) {
  const Options& options = pending.options;
  const double start_s = clock_.seconds();
  start_reading(pending);
  BackgroundTask& reading = pending.reading.value();
  while (!reading.has_ended(IdleWait::kLongestSleep)) {
    poll();
    if (is_dismissed_ || pending.is_recalled) return;
  }
  reading.finish([] {});
  reads_ahead_ = !pending.was_read_in_parallel;
  pool_.record().note_phase(&Phases::parse_s, start_s, clock_.seconds());
  if (pending.finished) {
    WorkRecord skipped = record_of_skipped(options, *pending.finished, clock_.seconds());
    skipped.note_phase(&Phases::parse_s, start_s, clock_.seconds());
    pool_.record() = std::move(skipped);
  }
  if (!pending.loaded || options.read_options.check) {
    report.outcome = pending.finished || pending.loaded ? Outcome::kSkipped : Outcome::kFailed;
    return;
  }

  // The reports are written whatever becomes of this scene.
  report.ends_job = true;
  for (const std::filesystem::path& path : reports_to_write(options))
    refuse_if_input(path, follow_links(path, path), pending.loaded->real_paths);
  report.ends_job = false;
  PictureList pictures(summarize(*pending.loaded, options), options);
  if (is_dismissed_ || !claim_further_names(pending, pictures)) return;
  if (options.if_exists == IfExists::kResume) pictures.find_finished();
  const OutputLock lock = OutputLock::borrow(paths_of(name_picture(options)), team_.tag);
  // The check makes part files for a moment.
  lock.verify();
  check_writable(pictures.paths_to_check(), pending.loaded->real_paths);
  run_pictures(pending, pictures, lock, report);
}

bool TeamLeader::claim_further_names(Pending& pending, const PictureList& pictures) {
  const std::vector<std::filesystem::path> paths = pictures.all_paths();
  if (paths == paths_of(name_picture(pending.options))) return true;
  send(Claim{pending.deal.picture, {paths.begin(), paths.end()}});
  for (IdleWait idle; !pending.answer; idle.pause()) {
    if (is_dismissed_ || pending.is_recalled) return false;
    poll();
  }
  if (!pending.answer->refusal.empty()) throw InputError(pending.answer->refusal);
  return true;
}

void TeamLeader::run_pictures(Pending& pending, PictureList& pictures, const OutputLock& lock,
                              PictureReport& report) {
  const Options& options = pending.options;
  poll();
  if (pending.is_recalled) throw Withdrawn();
  if (pending.deal.is_taken_over)
    take_over_checkpoint(checkpoint_path_of(options, pictures.images_of(0)), lock);
  SceneRun run(options, pictures, lock, pool_, clock_);
  report.resumed_checkpoint = run.checkpoint().exists();
  // The lost team could otherwise wake, and take the checkpoint's name first.
  if (pending.deal.is_taken_over && run.checkpoint().is_kept()) run.checkpoint().sync(false);
  for (const auto& notes : {run.saved().notes(), notes_on_finished_frames(pictures)})
    std::ranges::copy(notes, std::back_inserter(pending.remarks.notes));

  constexpr double kProgressInterval = 0.5;
  Stopwatch since_progress;
  DispatchHooks hooks;
  hooks.note_progress = [&](double fraction) {
    poll();
    if (pending.is_recalled) throw Withdrawn();
    if (since_progress.seconds() < kProgressInterval) return;
    since_progress = {};
    send(PictureProgress{fraction});
  };
  hooks.must_stop = [&] { return is_dismissed_; };
  hooks.is_busy = [&] {
    return team_.ranks[0].threads == 1 && !waiting_.empty() && waiting_.front()->is_being_read();
  };
  is_rendering_ = true;
  poll();
  if (pending.is_built()) {
    run.render_built(report.picture, hooks);
  } else {
    run.render(std::make_unique<Scene>(std::move(pending.loaded.value().scene)), hooks);
  }
  report.outcome =
      pictures.count_skipped() == pictures.size() ? Outcome::kSkipped : Outcome::kRendered;
}

void lead_team(Rank& rank, const JoinTeam& team, const RendererFactory& make_renderer,
               std::unique_ptr<BlockRenderer> renderer) {
  // A limit on file size then fails a write, and does not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  set_masters_tag(rank.world.rank(), team.tag);
  const Stopwatch clock(team.master_s);
  Mailbox& mailbox = rank.leaders_mailbox();
  std::optional<TeamLeader> leader;
  const auto send = [&](const TeamMessage& message) {
    mailbox.send(kMasterRank, pack_team_message(message));
  };
  const auto poll = [&] {
    bool has_news = false;
    while (const std::optional<RawMessage> incoming = mailbox.poll()) {
      leader.value().take(unpack_team_message(incoming->bytes));
      has_news = true;
    }
    return has_news;
  };
  leader.emplace(rank, team, parse_command_line(team.arguments).value().options, make_renderer,
                 std::move(renderer), clock, TeamLeader::Link{send, poll});
  leader->run();
}

}  // namespace mpitrace
