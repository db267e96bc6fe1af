#include "master/run/crew.h"

#include <fmt/format.h>

#include <set>

#include "common/base/stop_signals.h"
#include "common/mpi/leave.h"
#include "common/protocol/wire.h"

namespace mpitrace {

Crew::Crew(const World& world, Heartbeat& heartbeat, RendererFactory make_renderer)
    : world_(world),
      heartbeat_(heartbeat),
      make_renderer_(std::move(make_renderer)),
      broadcast_(world),
      mailbox_(world),
      memory_(world),
      records_(world.size()) {
  records_[kMasterRank].equipment.host = host_name();
}

void Crew::share(const Scene& scene) {
  if (world_.size() > world_.node().ranks) save_scene(scene, broadcast_);
  broadcast_.close();
}

std::vector<RankThreads> Crew::prepare(const Job& job, std::shared_ptr<const Scene> scene) {
  heartbeat_.tolerate_losses(false);
  camera_ = job.camera;
  tell_workers(job);
  const Stopwatch clock;
  own_renderer_.reset();
  const RankPlace place{world_, memory_};
  own_renderer_ = make_renderer_(job, std::move(scene), &place);
  records_[kMasterRank].build_s += clock.seconds();

  IdleWait idle;
  for (int ready = 1; ready < world_.size();) {
    const std::optional<Addressed> letter = poll_workers();
    letter ? idle.reset() : idle.pause();
    if (const Ready* news = letter ? std::get_if<Ready>(&letter->message) : nullptr) {
      records_[letter->rank].equipment = news->equipment;
      records_[letter->rank].build_s += news->build_s;
      ++ready;
    }
  }
  heartbeat_.tolerate_losses(true);
  if (ready_cpu_s_ == 0) ready_cpu_s_ = process_cpu_seconds();

  // The master comes last, since it has other work too.
  std::vector<RankThreads> ranks;
  for (int rank = 1; rank < world_.size(); ++rank)
    ranks.push_back({rank, records_[rank].equipment.threads});
  if (job.master_renders) ranks.push_back(enlist_master());
  return ranks;
}

RankThreads Crew::enlist_master() {
  records_[kMasterRank].equipment = own_renderer_->equipment();
  return {kMasterRank, records_[kMasterRank].equipment.threads};
}

void Crew::assign(const Deal& deal) {
  ++(deal.block.attempt == 0 ? records_[deal.rank].blocks : records_[deal.rank].blocks_again);
  if (deal.rank == kMasterRank) return own_renderer_->take(deal.block);
  mailbox_.send(deal.rank, pack(deal.block));
}

std::optional<Addressed> Crew::poll_workers() {
  while (const std::optional<Letter> letter = mailbox_.poll()) {
    Message message = unpack(letter->bytes);
    if (const auto* failure = std::get_if<Failure>(&message)) {
      const std::string text = fmt::format("rank {}: {}", letter->sender, failure->message);
      if (failure->status == ExitStatus::kBadInput) throw InputError(text);
      throw std::runtime_error(text);
    }
    if (const auto* signalled = std::get_if<Signalled>(&message)) {
      workers_signal_ = signalled->number;
    } else if (auto* piece = std::get_if<Piece>(&message)) {
      own_renderer_->take(*piece);
    } else {
      return Addressed{letter->sender, std::move(message)};
    }
  }
  return std::nullopt;
}

std::optional<Addressed> Crew::receive() {
  while (std::optional<Addressed> own = own_renderer_->next_message()) {
    auto* piece = std::get_if<Piece>(&own->message);
    if (piece == nullptr) return own;
    own->rank == kMasterRank ? own_renderer_->take(*piece)
                             : mailbox_.send(own->rank, pack(own->message));
  }
  while (std::optional<Addressed> letter = poll_workers()) {
    const auto is_current = [&](const auto& news) {
      if constexpr (requires { news.camera; }) return news.camera == camera_;
      return false;
    };
    if (std::visit(is_current, letter->message)) return letter;
  }
  return std::nullopt;
}

std::vector<int> Crew::take_losses() {
  std::vector<LostRank> lost = heartbeat_.lost();
  std::vector<int> news;
  if (lost == lost_) return news;
  for (const LostRank& rank : lost) {
    if (std::ranges::count(lost_, rank.rank, &LostRank::rank) == 0) news.push_back(rank.rank);
  }
  lost_ = std::move(lost);
  return news;
}

int Crew::stop_signal() const {
  return workers_signal_ != 0 ? workers_signal_ : received_stop_signal();
}

void Crew::dismiss() {
  own_renderer_.reset();
  broadcast_.close();
  heartbeat_.tolerate_losses(true);
  records_[kMasterRank].usage =
      measure_usage(ready_cpu_s_, mailbox_.bytes_sent() + broadcast_.bytes_sent());
  tell_workers(Stop{});

  std::set<int> awaited;
  for (int rank = 1; rank < world_.size(); ++rank) awaited.insert(rank);
  const auto is_lost = [&](int rank) {
    return std::ranges::count(lost_, rank, &LostRank::rank) > 0;
  };
  Stopwatch since_loss;
  for (IdleWait idle; !std::ranges::all_of(awaited, is_lost); take_losses()) {
    // A live rank may be waiting for a lost one, in a collective call of the set-up.
    constexpr double kLongestWaitAfterALoss = 5;
    if (is_whole()) since_loss = {};
    if (since_loss.seconds() > kLongestWaitAfterALoss) {
      has_stuck_workers_ = true;
      break;
    }
    const std::optional<Letter> letter = mailbox_.poll();
    letter ? idle.reset() : idle.pause();
    if (!letter) continue;
    const Message message = unpack(letter->bytes);
    if (const auto* farewell = std::get_if<Farewell>(&message)) {
      records_[letter->sender].usage = farewell->usage;
      awaited.erase(letter->sender);
    }
  }
  for (const LostRank& rank : lost_) records_[rank.rank].lost = true;
}

void Crew::release(ExitStatus status) {
  // MPI_Finalize would wait for a rank that it does not know to be dead.
  if (has_stuck_workers_ || world_.must_end_by_abort() ||
      !std::ranges::all_of(lost_, &LostRank::dead))
    world_.abort(status);
  tell_workers(Leave{status, is_whole()});
  leave(world_, heartbeat_, mailbox_, memory_, status, is_whole());
}

void Crew::tell_workers(const Message& message) {
  const std::string bytes = pack(message);
  for (int rank = 1; rank < world_.size(); ++rank) mailbox_.send(rank, bytes);
}

}  // namespace mpitrace
