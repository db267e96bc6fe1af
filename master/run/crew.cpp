#include "master/run/crew.h"

#include <fmt/core.h>

#include "common/base/process.h"
#include "common/protocol/wire.h"

namespace mpitrace {

Crew::Crew(const World& world, RendererFactory make_renderer)
    : world_(world), make_renderer_(std::move(make_renderer)), records_(world.size()) {
  records_[kMasterRank].equipment.host = host_name();
}

void Crew::share(const Job& job, bool master_renders) {
  if (world_.size() > 1) save_job(job, broadcast_);
  broadcast_.close();
  if (master_renders) own_job_ = &job;
}

std::vector<Renderers> Crew::prepare(int camera) {
  tell_workers(Prepare{camera});
  own_renderer_.reset();
  if (own_job_ != nullptr) {
    const Stopwatch clock;
    own_renderer_ = make_renderer_(*own_job_, camera, world_.cores().threads);
    note_ready(kMasterRank, {own_renderer_->equipment(), clock.seconds()});
  }
  for (int ready = 1; ready < world_.size(); ++ready) {
    const Letter letter = await_letter();
    note_ready(letter.sender, std::get<Ready>(open(letter)));
  }

  // The master comes last, since it has other work too.
  std::vector<Renderers> ranks;
  for (int rank = 1; rank < world_.size(); ++rank)
    ranks.push_back({rank, records_[rank].equipment.threads});
  if (own_renderer_) ranks.push_back({kMasterRank, records_[kMasterRank].equipment.threads});
  return ranks;
}

void Crew::assign(const Deal& deal) {
  if (deal.rank == kMasterRank) return own_renderer_->submit(deal.block);
  mailbox_.send(deal.rank, pack(ToWorker(deal.block)));
}

std::optional<Crew::Delivery> Crew::advance() {
  std::optional<Delivery> delivery;
  if (const std::optional<Letter> letter = world_.size() > 1 ? mailbox_.poll() : std::nullopt) {
    delivery = {letter->sender, std::get<Rendered>(open(*letter))};
  } else if (auto own = own_renderer_ ? own_renderer_->take_finished() : std::nullopt) {
    delivery = {kMasterRank, std::move(*own)};
  }
  if (delivery) records_[delivery->rank].effort += delivery->block.effort;
  delivery || (own_renderer_ && own_renderer_->work()) ? idle_.reset() : idle_.pause();
  return delivery;
}

void Crew::dismiss(ExitStatus status) {
  own_renderer_.reset();
  broadcast_.close();
  tell_workers(Stop{status});
  for (int gone = 1; gone < world_.size();) {
    const Letter letter = await_letter();
    const ToMaster message = unpack_to_master(letter.bytes);
    if (const auto* farewell = std::get_if<Farewell>(&message)) {
      records_[letter.sender].usage = farewell->usage;
      ++gone;
    }
  }
  mailbox_.flush();
  records_[kMasterRank].usage = mailbox_.usage();
  records_[kMasterRank].usage.bytes_sent += broadcast_.bytes_sent();
}

void Crew::tell_workers(const ToWorker& message) {
  const std::string bytes = pack(message);
  for (int rank = 1; rank < world_.size(); ++rank) mailbox_.send(rank, bytes);
}

void Crew::note_ready(int rank, const Ready& ready) {
  records_[rank].equipment = ready.equipment;
  records_[rank].build_s += ready.build_s;
}

ToMaster Crew::open(const Letter& letter) {
  ToMaster message = unpack_to_master(letter.bytes);
  if (const auto* failure = std::get_if<Failure>(&message)) {
    const std::string text = fmt::format("rank {}: {}", letter.sender, failure->message);
    if (failure->status == ExitStatus::kBadInput) throw InputError(text);
    throw std::runtime_error(text);
  }
  return message;
}

Letter Crew::await_letter() {
  for (idle_.reset();; idle_.pause()) {
    if (std::optional<Letter> letter = mailbox_.poll()) return std::move(*letter);
  }
}

}  // namespace mpitrace
