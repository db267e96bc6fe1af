#include "master/run/dispatch_loop.h"

#include <fmt/format.h>

#include <cstring>

#include "master/report/console.h"

namespace mpitrace {
namespace {

// Returns which strips an earlier job has finished, and counts their pixels as resumed.
std::vector<bool> resumed_strips(const StripBuffer& strip_buffer, StripLayout layout,
                                 WorkRecord& record) {
  std::vector<bool> stored(layout.count());
  for (int strip = 0; strip < layout.count(); ++strip) {
    stored[strip] = strip_buffer.has(strip);
    if (stored[strip]) record.resumed_pixels += layout.rect_of(strip).pixels();
  }
  return stored;
}

class DispatchLoop {
 public:
  DispatchLoop(DispatchContext& context, const Batch& batch,
               const std::vector<RankThreads>& workers, StripBuffer& strip_buffer)
      : context_(context),
        transport_(context.transport),
        batch_(batch),
        strip_buffer_(strip_buffer),
        schedule_(batch.strips, context.options.schedule, first_ranks(workers),
                  resumed_strips(strip_buffer, batch.strips, context.record)) {
    for (const RankThreads& worker : workers)
      schedule_.set_members(worker.rank, numbers_of(transport_.members_of(worker.rank)));
  }

  void run() {
    IdleWait idle;
    while (!schedule_.is_done()) {
      const double now = context_.since_start.seconds();
      while (std::optional<BlockAssignment> assignment = schedule_.assign(now)) {
        assignment->block.reply_s = reply_s_;
        transport_.send(*assignment);
      }
      if (now >= next_housekeeping_s_) do_housekeeping(now);
      std::optional<RoutedMessage> incoming = transport_.receive();
      if (incoming) take(incoming->rank, incoming->message);
      // Answering a request comes before writing, since a rank may be waiting for its block.
      const bool requested = incoming && std::holds_alternative<WorkRequest>(incoming->message);
      const bool wrote = !requested && timed_write([&] { return strip_buffer_.write_next(); });
      if (requested || (!incoming && !wrote && render_task())) {
        idle.reset();
      } else {
        incoming || wrote ? idle.skip_next_sleep() : idle.pause(schedule_.max_delay());
      }
    }
  }

 private:
  // The master is listed last, so it gets its first block last; it has other work too. Only the
  // dynamic schedule has work for a rank that joins late.
  std::vector<RankThreads> first_ranks(std::vector<RankThreads> ranks) {
    master_renders_ =
        ranks.empty() ||
        (batch_.writer_renders &&
         (!context_.hooks.is_busy() || context_.options.schedule.kind != ScheduleKind::kDynamic));
    if (master_renders_) ranks.push_back(transport_.start_master_rendering());
    return ranks;
  }

  bool render_task() {
    const Stopwatch clock;
    if (!transport_.render_on_master()) return false;
    // This is the longest of the recent tasks.
    constexpr double kDecay = 0.9;
    if (batch_.ranks > kFewRanks) reply_s_ = std::max(kDecay * reply_s_, clock.seconds());
    return true;
  }

  // Calls `write`, which returns whether it wrote, and counts that time as writing.
  template <class Write>
  bool timed_write(const Write& write) {
    const Stopwatch clock;
    const bool wrote = write();
    if (wrote) context_.record.writing_while_tracing_s += clock.seconds();
    return wrote;
  }

  void take(int rank, Message& message) {
    if (const auto* request = std::get_if<WorkRequest>(&message))
      return schedule_.note_request(rank, *request);
    auto& finished = std::get<FinishedStrip>(message);
    // A strip that was assigned again can arrive twice, and only the first copy counts.
    if (!schedule_.store(batch_.strips.strip_at(finished.strip.rows.first))) return;
    for (const auto& [worker, stats] : finished.work.by_rank)
      context_.record.ranks[worker].stats += stats;
    std::ranges::copy(finished.work.events, std::back_inserter(context_.record.events));
    timed_write([&] { return strip_buffer_.add(std::move(finished.strip)), true; });
    context_.has_stored_a_strip = true;
  }

  void do_housekeeping(double now) {
    constexpr double kInterval = 5e-3;
    next_housekeeping_s_ = now + kInterval;
    context_.hooks.note_progress(schedule_.fraction_stored());
    if (context_.preview)
      timed_write([&] { return context_.preview->update_if_due(strip_buffer_); });
    const std::vector<int> losses = transport_.take_losses();
    // The members of a lost leader get their blocks from the master.
    for (const int rank : losses) {
      for (const RankThreads& member : transport_.members_of(rank)) schedule_.add_rank(member);
    }
    for (const int rank : losses) {
      Console(stderr).print(
          fmt::format("mpitrace: warning: rank {} is lost; its work goes to the others\n", rank));
      schedule_.lose(rank);
    }
    // With no worker left, the master starts to render.
    if ((!transport_.has_workers() || (batch_.writer_renders && !context_.hooks.is_busy())) &&
        !std::exchange(master_renders_, true))
      schedule_.add_rank(transport_.start_master_rendering());

    if (const std::optional<std::string> reason = context_.reason_to_stop()) stop(*reason);
    if (now >= context_.next_save_s) {
      context_.next_save_s = now + context_.options.checkpoint_every_s;
      save(false);
    }
  }

  void save(bool wait) {
    if (!context_.checkpoint.is_kept()) return;
    const Stopwatch clock;
    strip_buffer_.start_saving();
    context_.checkpoint.sync(wait);
    context_.record.writing_while_tracing_s += clock.seconds();
  }

  [[noreturn]] void stop(const std::string& cause) {
    save(true);
    throw StoppedEarly(fmt::format("stopped by {} at {}%", cause,
                                   static_cast<int>(100 * schedule_.fraction_stored())));
  }

  DispatchContext& context_;
  Transport& transport_;
  const Batch& batch_;
  StripBuffer& strip_buffer_;
  bool master_renders_ = false;
  Schedule schedule_;
  double next_housekeeping_s_ = 0;
  double reply_s_ = 0;
};

}  // namespace

std::optional<std::string> reason_to_stop(const Transport& transport, const Options& options,
                                          double seconds, bool has_advanced) {
  if (const int signal = transport.stop_signal(); signal != 0)
    return fmt::format("a signal ({})", strsignal(signal));
  if (has_advanced && seconds >= options.time_limit_s) return "the time limit";
  return std::nullopt;
}

std::optional<std::string> DispatchContext::reason_to_stop() const {
  if (hooks.must_stop()) return "the master";
  return mpitrace::reason_to_stop(transport, options, since_start.seconds(), has_stored_a_strip);
}

void dispatch_blocks(DispatchContext& context, const Batch& batch,
                     const std::vector<RankThreads>& workers, StripBuffer& strip_buffer) {
  DispatchLoop(context, batch, workers, strip_buffer).run();
}

}  // namespace mpitrace
