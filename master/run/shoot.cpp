#include "master/run/shoot.h"

#include <fmt/format.h>

#include <cstring>

#include "master/report/console.h"

namespace mpitrace {
namespace {

std::vector<bool> strips_in(const Film& film, StripLayout layout, RunRecord& record) {
  std::vector<bool> stored(layout.count());
  for (int strip = 0; strip < layout.count(); ++strip) {
    stored[strip] = film.has(strip);
    if (stored[strip]) record.resumed_pixels += layout.rect_of(strip).pixels();
  }
  return stored;
}

class Shoot {
 public:
  Shoot(Production& production, const Job& job, const std::vector<RankThreads>& ranks, Film& film)
      : production_(production),
        crew_(production.crew),
        job_(job),
        film_(film),
        schedule_(job.strips, production.options.schedule, ranks,
                  strips_in(film, job.strips, production.record)),
        master_renders_(job.master_renders) {}

  void run() {
    IdleWait idle;
    while (!schedule_.is_done()) {
      const double now = production_.since_start.seconds();
      while (const std::optional<Deal> deal = schedule_.deal(now)) crew_.assign(*deal);
      if (now >= next_chores_s_) do_chores(now);
      std::optional<Addressed> news = crew_.receive();
      if (news) take(news->rank, news->message);
      // A rank that waits for a block comes before the files.
      const bool wanted = news && std::holds_alternative<Want>(news->message);
      const bool wrote = !wanted && writing([&] { return film_.write_next(); });
      if (wanted || (!news && !wrote && crew_.work())) {
        idle.reset();
      } else {
        news || wrote ? idle.keep_pace() : idle.pause(schedule_.leisure());
      }
    }
  }

 private:
  template <class Write>
  bool writing(const Write& write) {
    const Stopwatch clock;
    const bool wrote = write();
    if (wrote) production_.record.writing_while_tracing_s += clock.seconds();
    return wrote;
  }

  void take(int rank, Message& message) {
    if (const auto* want = std::get_if<Want>(&message)) return schedule_.want(rank, *want);
    auto& finished = std::get<Finished>(message);
    if (!schedule_.store(job_.strips.strip_at(finished.strip.rows.first))) return;
    for (const auto& [worker, effort] : finished.work.credits)
      crew_.records()[worker].effort += effort;
    std::ranges::copy(finished.work.spans, std::back_inserter(production_.record.spans));
    writing([&] { return film_.add(std::move(finished.strip)), true; });
    production_.has_advanced = true;
  }

  void do_chores(double now) {
    constexpr double kInterval = 5e-3;
    next_chores_s_ = now + kInterval;
    production_.show_progress(schedule_.share_stored());
    for (const int rank : crew_.take_losses()) {
      Console(stderr).print(
          fmt::format("mpitrace: warning: rank {} is lost; its work goes to the others\n", rank));
      schedule_.lose(rank);
    }
    if (!crew_.has_workers() && !std::exchange(master_renders_, true))
      schedule_.enlist(crew_.enlist_master());

    if (const std::optional<std::string> reason = production_.reason_to_stop()) stop(*reason);
    if (now >= production_.next_save_s) {
      production_.next_save_s = now + production_.options.checkpoint_every_s;
      save(false);
    }
  }

  void save(bool wait) {
    if (!production_.checkpoint.is_kept()) return;
    const Stopwatch clock;
    film_.start_saving();
    production_.checkpoint.sync(wait);
    production_.record.writing_while_tracing_s += clock.seconds();
  }

  [[noreturn]] void stop(const std::string& cause) {
    save(true);
    throw StoppedEarly(fmt::format("stopped by {} at {}%", cause,
                                   static_cast<int>(100 * schedule_.share_stored())));
  }

  Production& production_;
  Crew& crew_;
  const Job& job_;
  Film& film_;
  Schedule schedule_;
  bool master_renders_;
  double next_chores_s_ = 0;
};

}  // namespace

std::optional<std::string> Production::reason_to_stop() const {
  if (const int signal = crew.stop_signal(); signal != 0)
    return fmt::format("a signal ({})", strsignal(signal));
  // Even a limit that set-up has used up must leave a job that is started again some progress.
  if (has_advanced && since_start.seconds() >= options.time_limit_s) return "the time limit";
  return std::nullopt;
}

void shoot(Production& production, const Job& job, const std::vector<RankThreads>& ranks,
           Film& film) {
  Shoot(production, job, ranks, film).run();
}

}  // namespace mpitrace
