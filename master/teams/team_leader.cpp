#include "master/teams/team_leader.h"

#include <csignal>

#include "common/base/overloaded.h"
#include "master/output/process_tag.h"
#include "master/run/finished_still.h"
#include "master/run/picture_names.h"
#include "master/run/scene_run.h"

namespace mpitrace {
namespace {

std::vector<int> members_in(const JoinTeam& team) {
  return numbers_of({team.ranks.begin() + 1, team.ranks.end()});
}

}  // namespace

// A picture that the leader has been dealt, and what reading its scene has given.
struct TeamLeader::Pending {
  Deal deal;
  Options options;
  bool is_recalled = false;
  std::optional<Manifest> finished{};
  std::optional<LoadedScene> loaded{};
  Remarks remarks{};
  double read_s = 0;
  // The task is declared last, so that it ends before the rest is destroyed.
  std::optional<BackgroundTask> reading{};

  bool is_built() const { return !deal.frame.views.empty(); }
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
  link_.send(Dismissed{messages_sent_});
}

void TeamLeader::send(TeamMessage message) {
  ++messages_sent_;
  link_.send(std::move(message));
}

bool TeamLeader::poll() {
  const auto cause = reason_to_stop(pool_, options_, clock_.seconds(), has_advanced_);
  if (cause && !std::exchange(has_asked_to_stop_, true)) send(StopRequest{*cause});
  const bool has_news = link_.poll();
  // The team's other cores would idle while the next scene is read, so that is read ahead.
  if (is_rendering_ && threads_of(team_.ranks) > 1 && !waiting_.empty() && !is_dismissed_)
    start_reading(*waiting_.front());
  return has_news;
}

void TeamLeader::take(TeamMessage message) {
  std::visit(Overloaded{[&](Deal& deal) {
                          if (is_broken_) return;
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
                        [&](Dismiss&) { is_dismissed_ = true; }, [](auto&) {}},
             message);
}

void TeamLeader::go_alone() {
  pool_.go_alone();
  is_broken_ = false;
}

void TeamLeader::start_reading(Pending& pending) {
  if (pending.reading || pending.is_built() || pending.is_recalled) return;
  pending.reading.emplace([this, &pending] {
    const Stopwatch clock;
    pending.finished = find_finished_still(pending.options);
    if (!pending.finished)
      pending.loaded = load_scene(pending.options, make_renderer_, pending.remarks);
    pending.read_s = clock.seconds();
  });
}

void TeamLeader::render_next() {
  const std::unique_ptr<Pending> pending = std::move(waiting_.front());
  waiting_.pop_front();
  if (pending->is_recalled) return;
  PictureReport report{pending->deal.picture};
  const double start_s = clock_.seconds();
  bool is_broken = false;
  try {
    render(*pending, report);
  } catch (const RankLost&) {
    report.outcome = Outcome::kStopped;
    is_broken = true;
  } catch (const StoppedEarly&) {
    report.outcome = Outcome::kStopped;
    // The time limit stops a picture only once it has stored a strip.
    has_advanced_ |= clock_.seconds() >= options_.time_limit_s;
  } catch (const std::exception& error) {
    report.outcome = Outcome::kFailed;
    report.failure = describe_failure(error);
  }
  is_rendering_ = false;
  has_advanced_ |= report.outcome == Outcome::kRendered;

  report.remarks = std::move(pending->remarks);
  report.work = std::exchange(pool_.record(), {});
  std::vector<PictureRecord>& pictures = report.work.pictures;
  if (pictures.empty()) {
    pictures.push_back({pending->options.scene, pending->deal.scene.frame, {}, report.outcome});
    pictures[0].end_s = clock_.seconds();
  }
  for (PictureRecord& picture : pictures) {
    if (picture.outcome == Outcome::kStopped) picture.outcome = report.outcome;
  }
  // The team's phase is its wait for the scene, but the picture's is all of the reading.
  pictures[0].phases.parse_s = pending->read_s;
  pictures[0].start_s = start_s;
  send(std::move(report));

  pool_.take_losses();
  if (team_.work != TeamWork::kScenes || (!is_broken && pool_.has_all_workers())) return;
  is_broken_ = true;
  waiting_.clear();
  send(TeamBroken{});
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
  pending.reading.value().finish([&] { poll(); });
  pool_.record().note_phase(&Phases::parse_s, start_s, clock_.seconds());
  if (pending.finished) {
    WorkRecord skipped = record_of_skipped(options, *pending.finished, clock_.seconds());
    skipped.note_phase(&Phases::parse_s, start_s, clock_.seconds());
    pool_.record() = std::move(skipped);
    report.outcome = Outcome::kSkipped;
  }
  if (!pending.loaded) return;
  if (options.read_options.check || is_dismissed_) {
    report.outcome = options.read_options.check ? Outcome::kSkipped : Outcome::kStopped;
    return;
  }

  PictureList pictures(summarize(*pending.loaded, options), options);
  // The master has locked the names of one still. Those of further pictures show only now.
  const std::vector<std::filesystem::path> expected = paths_of(name_picture(options));
  std::vector<std::filesystem::path> further = pictures.all_paths();
  std::erase_if(further, [&](const auto& path) { return std::ranges::count(expected, path) > 0; });
  const OutputLock own_lock(further);
  if (options.if_exists == IfExists::kResume) pictures.find_finished();
  check_writable(pictures.paths_to_check(), pending.loaded->real_paths);
  run_pictures(pending, pictures, OutputLock::borrow(expected, team_.tag), report);
}

void TeamLeader::run_pictures(Pending& pending, PictureList& pictures, const OutputLock& lock,
                              PictureReport& report) {
  const Options& options = pending.options;
  if (pending.deal.is_taken_over)
    take_over_checkpoint(checkpoint_path_of(options, pictures.images_of(0)));
  SceneRun run(options, pictures, lock, pool_, clock_);
  report.resumed_checkpoint = run.checkpoint().exists();
  for (const auto& notes : {run.saved().notes(), notes_on_finished_frames(pictures)})
    std::ranges::copy(notes, std::back_inserter(pending.remarks.notes));

  constexpr double kProgressInterval = 0.5;
  Stopwatch since_progress;
  DispatchHooks hooks;
  hooks.note_progress = [&](double fraction) {
    poll();
    if (since_progress.seconds() < kProgressInterval) return;
    since_progress = {};
    send(PictureProgress{report.picture, fraction});
  };
  hooks.must_stop = [&] { return is_dismissed_; };
  hooks.is_busy = [&] {
    const Pending* next = waiting_.empty() ? nullptr : waiting_.front().get();
    return team_.ranks[0].threads == 1 && next != nullptr && next->reading &&
           !next->reading->has_ended();
  };
  is_rendering_ = true;
  poll();
  if (pending.is_built()) {
    run.render_built(report.picture, hooks);
  } else {
    run.render(std::make_shared<const Scene>(std::move(pending.loaded.value().scene)), hooks);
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
