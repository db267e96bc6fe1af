#include "worker/block_relay.h"

#include <algorithm>
#include <utility>

namespace mpitrace {
namespace {

constexpr int kColumnStep = kGroupSide;
constexpr int kNoAssembler = -1;

}  // namespace

BlockRelay::BlockRelay(const Batch& batch, int leader, const std::vector<RankThreads>& members)
    : batch_id_(batch.id),
      strips_(batch.strips),
      leader_(leader),
      idle_members_(static_cast<int>(members.size())) {
  for (const auto& [rank, threads] : members) {
    members_[rank].threads = threads;
    threads_ += threads;
    requesting_.push_back(rank);
  }
}

void BlockRelay::take(const Block& block) {
  const Rect& rect = block.rect;
  const int first = strips_.strip_at(rect.rows.first);
  for (int strip = first; strip <= strips_.strip_at(rect.rows.end() - 1); ++strip) {
    Block part = block;
    part.rect.rows = overlap(rect.rows, strips_.rect_of(strip).rows);
    // A strip that this team has to itself is assembled by the first member to get a part of it.
    part.first_assembler = part.rect == strips_.rect_of(strip) ? kNoAssembler
                           : strip == first                    ? block.first_assembler
                                                               : block.last_assembler;
    queue_.push_back({part, rect.pixels() / threads_});
  }
  waiting_pixels_ += rect.pixels();
  last_block_ = block;
  request_ = Request::kNone;
}

void BlockRelay::take(int rank, const WorkRequest& request) {
  if (request.batch != batch_id_) return;
  traced_ = {traced_.pixels + request.traced.pixels, traced_.seconds + request.traced.seconds,
             request.traced.last_task, request.traced.last_task_s};
  Member& member = members_.at(rank);
  // This request was sent before our last block arrived, so that block answers it.
  if (request.blocks_received != member.blocks) return;
  if (!std::exchange(member.requesting, true)) requesting_.push_back(rank);
  if (request.idle && !std::exchange(member.idle, true)) ++idle_members_;
}

Block BlockRelay::cut(int rank) {
  Member& member = members_[rank];
  if (std::exchange(member.idle, false)) --idle_members_;
  member.requesting = false;

  auto& [rest, pixels_per_thread] = queue_.front();
  if (rest.first_assembler == kNoAssembler) rest.first_assembler = rank;
  const std::int64_t steps =
      (pixels_per_thread * member.threads / rest.rect.rows.count + kColumnStep / 2) / kColumnStep;
  const std::int64_t columns = std::max<std::int64_t>(1, steps) * kColumnStep;
  Block block = rest;
  // A small remainder joins the block.
  if (4 * columns < 3 * rest.rect.width) block.rect.width = static_cast<int>(columns);
  block.last_assembler = block.first_assembler;
  block.low_priority = false;
  block.dealer = leader_;
  block.number = ++member.blocks;

  waiting_pixels_ -= block.rect.pixels();
  rest.rect.left += block.rect.width;
  rest.rect.width -= block.rect.width;
  if (rest.rect.width == 0) queue_.pop_front();
  return block;
}

std::optional<RoutedMessage> BlockRelay::next_message() {
  // The next large block should be here before the last small one is gone.
  const bool runs_low = 4 * waiting_pixels_ <= last_block_.rect.pixels();
  const bool idle = queue_.empty() && idle_members_ > 0;
  if ((request_ == Request::kNone && runs_low) || (request_ == Request::kMade && idle)) {
    request_ = idle ? Request::kIdle : Request::kMade;
    return RoutedMessage{last_block_.dealer, WorkRequest{batch_id_, last_block_.number, idle,
                                                         std::exchange(traced_, {})}};
  }
  if (queue_.empty() || requesting_.empty()) return std::nullopt;
  const int rank = requesting_.front();
  requesting_.pop_front();
  return RoutedMessage{rank, cut(rank)};
}

}  // namespace mpitrace
