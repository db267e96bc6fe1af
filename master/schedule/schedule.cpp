#include "master/schedule/schedule.h"

#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>
#include <cmath>
#include <limits>
#include <utility>

namespace mpitrace {
namespace {

constexpr int kMaxDefaultRows = 64;
// A block is a rank's share of the remaining pixels divided by this, so that a block several times
// more expensive than the average still ends in time.
constexpr int kBlocksPerShare = 8;
// A block must last long enough for the master to serve every other rank meanwhile, at this cost
// for each.
constexpr double kMasterSecondsPerBlock = 10e-6;
constexpr double kMinBlockSeconds = 0.5e-3;
constexpr int kMinBlockColumns = 8;
// With more than kFewRanks, a block lasts at most this share of the batch's time, or else these
// seconds.
constexpr double kLongestBlockShare = 1.0 / 64;
constexpr double kHarmlessBlockSeconds = 0.025;
// These are the same for a task of the rank that deals.
constexpr double kLongestTaskShare = 1.0 / 1024;
constexpr double kHarmlessTaskSeconds = 0.02;

// A strip is overdue after kOverdueFactor times its expected time, plus kOverdueMargin seconds.
constexpr double kOverdueFactor = 3;
constexpr double kOverdueMargin = 0.1;
constexpr double kSearchInterval = 5e-3;

// Takes up to `count` full-width rows from the front of the queue.
Rect take_rows(std::deque<Rect>& queue, int count) {
  Rect& next = queue.front();
  const Rect taken{0, next.width, {next.rows.first, std::min(count, next.rows.count)}};
  next.rows = {taken.rows.end(), next.rows.count - taken.rows.count};
  if (next.rows.count == 0) queue.pop_front();
  return taken;
}

}  // namespace

Schedule::Schedule(StripLayout layout, SchedulePlan plan, const std::vector<RankThreads>& ranks,
                   const std::vector<bool>& stored)
    : layout_(layout),
      plan_(plan),
      stored_(stored),
      // Probes pay only where ranks outnumber strips, since only then are the last blocks long
      // enough to matter.
      costs_(layout, plan.kind == ScheduleKind::kDynamic && plan.block_rows == 0 &&
                         std::ssize(ranks) > layout.count()),
      may_reassign_(plan.kind == ScheduleKind::kDynamic) {
  for (int strip = 0; strip < layout_.count(); ++strip) {
    if (strip < costs_.first_probe() || costs_.is_probe(strip)) queue_strip(strip);
  }
  for (int strip = costs_.first_probe(); strip < layout_.count(); ++strip) {
    if (!costs_.is_probe(strip)) queue_strip(strip);
  }
  initial_pixels_ = shared_pixels_;
  for (const RankThreads& rank : ranks) add_rank(rank);
  if (plan.kind != ScheduleKind::kDynamic) divide_among(ranks);
}

void Schedule::queue_strip(int strip) {
  if (stored_[strip]) return;
  const Rect rect = layout_.rect_of(strip);
  ++missing_;
  shared_pixels_ += rect.pixels();
  const bool starts_frame = strip % layout_.per_frame() == 0;
  if (!starts_frame && !shared_queue_.empty() &&
      shared_queue_.back().rows.end() == rect.rows.first) {
    shared_queue_.back().rows.count += rect.rows.count;
  } else {
    shared_queue_.push_back(rect);
  }
}

Schedule::StripState& Schedule::state_of(int strip) {
  return under_way_.try_emplace(strip, StripState{0, -1, layout_.rect_of(strip).pixels()})
      .first->second;
}

void Schedule::add_rank(RankThreads rank) {
  if (!workers_.try_emplace(rank.rank, WorkerState{rank.threads, 0, true, true, {}}).second) return;
  threads_ += rank.threads;
  requesting_.push_back(rank.rank);
  idle_.push_back(rank.rank);
}

void Schedule::divide_among(const std::vector<RankThreads>& ranks) {
  const std::int64_t count = std::ssize(ranks);
  const std::int64_t rows = std::exchange(shared_pixels_, 0) / layout_.width;
  // Shares are multiples of a strip if each rank gets many strips.
  const int unit = rows / layout_.strip_rows >= 8 * count ? layout_.strip_rows : 1;
  std::int64_t taken = 0;
  for (std::int64_t turn = 0; !shared_queue_.empty(); ++turn) {
    std::int64_t end = turn + 1 == count ? rows : rows * (turn + 1) / count / unit * unit;
    if (plan_.kind == ScheduleKind::kCyclic)
      end = taken + (plan_.block_rows > 0 ? plan_.block_rows : unit);
    RectQueue& own = workers_[ranks[turn % count].rank].own;
    while (taken < end && !shared_queue_.empty()) {
      taken += own.emplace_back(take_rows(shared_queue_, static_cast<int>(end - taken))).rows.count;
    }
  }
}

void Schedule::note_request(int rank, const WorkRequest& request) {
  WorkerState& worker = workers_.at(rank);
  costs_.note(request.traced, std::clamp(static_cast<int>(workers_.size()), 4, 512));
  // This request was sent before our last block arrived, so that block answers it.
  if (request.blocks_received != worker.blocks_assigned) return;
  if (!std::exchange(worker.requesting, true)) requesting_.push_back(rank);
  if (request.idle && !std::exchange(worker.idle, true)) idle_.push_back(rank);
}

std::int64_t Schedule::block_pixels(const WorkerState& worker,
                                    std::int64_t pixels_per_thread) const {
  const std::int64_t row = layout_.width;
  const std::int64_t max_pixels = row * std::max(kMaxDefaultRows, layout_.strip_rows);
  if (workers_.size() == 1) return max_pixels;
  const double min_seconds =
      std::max(kMinBlockSeconds, kMasterSecondsPerBlock * static_cast<double>(workers_.size()));
  // A leader's block must feed many of its members.
  const double min_pixels = std::max(
      costs_.mean() > 0 ? min_seconds / costs_.mean() * worker.threads : 0,
      static_cast<double>(worker.members.size()) * kMinBlockColumns * layout_.strip_rows / 2);
  // Cheap pixels so far say little about the next ones, so no block grows larger than the first.
  const auto first_block =
      static_cast<double>(initial_pixels_) * worker.threads / kBlocksPerShare / threads_;
  return std::min(max_pixels,
                  std::max(pixels_per_thread * worker.threads,
                           static_cast<std::int64_t>(std::min(min_pixels, first_block))));
}

std::int64_t Schedule::most_pixels(const WorkerState& worker, const Rect& next) const {
  if (std::ssize(workers_) <= kFewRanks) return std::numeric_limits<std::int64_t>::max();
  // The rest of the batch is likely to last twice this long, even if all of it is background.
  const double safe_s = static_cast<double>(shared_pixels_) * costs_.least() / threads_ / 2;
  const double seconds = std::max({kHarmlessBlockSeconds, safe_s, kLongestBlockShare * batch_s()});
  return costs_.pixels_within(next, seconds * worker.threads);
}

int Schedule::longest_task() const {
  constexpr int kUnlimited = std::numeric_limits<int>::max();
  const double pixel_s = std::ssize(workers_) > kFewRanks ? costs_.greatest() : 0;
  if (pixel_s == 0) return kUnlimited;
  const double seconds = std::max(kHarmlessTaskSeconds, kLongestTaskShare * batch_s());
  return static_cast<int>(std::min<double>(seconds / pixel_s, kUnlimited));
}

Rect Schedule::cut(RectQueue& queue, const WorkerState& worker, std::int64_t pixels_per_thread,
                   int fixed_rows) const {
  Rect& next = queue.front();
  if (next.left == 0 && fixed_rows > 0) return take_rows(queue, fixed_rows);
  const std::int64_t most = most_pixels(worker, next);
  const std::int64_t pixels = std::min(block_pixels(worker, pixels_per_thread), most);
  const Rows first_strip =
      overlap(next.rows, layout_.rect_of(layout_.strip_at(next.rows.first)).rows);
  const int step = pixels == most ? kGroupSide : kMinBlockColumns;
  const auto columns = std::max<std::int64_t>(1, pixels / first_strip.count / step) * step;
  // A block of at least two thirds of a strip is rounded to whole strips.
  if (next.left == 0 && 3 * columns >= 2 * next.width) {
    const auto more_strips =
        static_cast<int>(std::max<std::int64_t>(0, pixels / next.width / layout_.strip_rows - 1));
    return take_rows(queue, first_strip.count + more_strips * layout_.strip_rows);
  }

  Rect rest = next.left == 0 ? take_rows(queue, first_strip.count) : next;
  if (rest.left != 0) queue.pop_front();
  const int width = costs_.columns_of_equal_cost(
      rest, static_cast<int>(std::min<std::int64_t>(columns, layout_.width)), step);
  // A small remainder joins the block.
  if (4 * width >= 3 * rest.width) return rest;
  const Rect block{rest.left, width, rest.rows};
  queue.push_front({block.left + block.width, rest.width - block.width, rest.rows});
  return block;
}

std::optional<BlockAssignment> Schedule::assign(double now) {
  std::optional<BlockAssignment> next = assign_new(now);
  return next || !shared_queue_.empty() ? next : reassign(now);
}

std::optional<BlockAssignment> Schedule::assign_new(double now) {
  while (!requesting_.empty()) {
    const int rank = requesting_.front();
    requesting_.pop_front();
    WorkerState& worker = workers_[rank];
    if (!worker.requesting) continue;
    if (!worker.own.empty()) {
      const int rows = plan_.block_rows > 0 ? plan_.block_rows : kMaxDefaultRows;
      return assign_to(rank, take_rows(worker.own, rows), now);
    }
    if (shared_queue_.empty()) continue;
    const std::int64_t pixels_per_thread =
        shared_pixels_ / (std::int64_t{kBlocksPerShare} * threads_);

    const Rect rect = cut(shared_queue_, worker, pixels_per_thread, plan_.block_rows);
    shared_pixels_ -= rect.pixels();
    return assign_to(rank, rect, now);
  }
  return std::nullopt;
}

std::optional<BlockAssignment> Schedule::reassign(double now) {
  while (!idle_.empty() && !workers_[idle_.front()].idle) idle_.pop_front();
  if (!overdue_queue_.empty() && stored_[layout_.strip_at(overdue_queue_.front().rows.first)])
    overdue_queue_.clear();
  if (idle_.empty() || (overdue_queue_.empty() && !queue_overdue_strip(now))) return std::nullopt;
  const int rank = idle_.front();
  const std::int64_t pixels_per_thread =
      overdue_queue_.front().pixels() / std::ssize(idle_) / workers_[rank].threads;
  return assign_to(rank, cut(overdue_queue_, workers_[rank], pixels_per_thread, 0), now);
}

// Searches from the bottom, since a slow rank works through its block from the top.
bool Schedule::queue_overdue_strip(double now) {
  if (!may_reassign_ || now < next_search_) return false;
  for (const auto& [strip, state] : boost::adaptors::reverse(under_way_)) {
    if (!is_awaited(strip, state) || now < state.due) continue;
    overdue_queue_.push_back(begin_next_attempt(strip));
    // Speculative copies may be wasted, so searches are spaced to leave the master most of its time
    // for receiving strips.
    constexpr double kSlack = 8;
    const auto blocks =
        std::min<std::int64_t>(std::ssize(idle_), overdue_queue_.back().pixels() /
                                                      block_pixels(workers_[idle_.front()], 1));
    next_search_ = now + kSlack * kMasterSecondsPerBlock * static_cast<double>(blocks);
    return true;
  }
  next_search_ = now + kSearchInterval;
  return false;
}

Rect Schedule::begin_next_attempt(int strip) {
  const Rect rect = layout_.rect_of(strip);
  StripState& state = state_of(strip);
  state = {state.attempt + 1, -1, rect.pixels(), 0};
  return rect;
}

BlockAssignment Schedule::assign_to(int rank, const Rect& rect, double now) {
  WorkerState& worker = workers_[rank];
  ++worker.blocks_assigned;
  worker.requesting = worker.idle = false;
  const int first = layout_.strip_at(rect.rows.first);
  const int last = layout_.strip_at(rect.rows.end() - 1);
  const int attempt = state_of(first).attempt;
  const double expected = static_cast<double>(rect.pixels()) * costs_.mean() / worker.threads;
  constexpr double kMaxDelay = 0.025;
  // A block of full height means that much work remains. Its rank asks again halfway through, so
  // the master can afford to sleep for a quarter of the block.
  const bool low_priority = rect.rows.count == kMaxDefaultRows;
  max_delay_ = low_priority ? std::min(expected / 4, kMaxDelay) : 0;
  // The deadline doubles at each attempt, so that even the most expensive strip can finish.
  const double due =
      now + std::ldexp(kOverdueFactor * expected + kOverdueMargin, std::min(attempt, 10));
  for (int strip = first; strip <= last; ++strip) {
    StripState& state = state_of(strip);
    state.unassigned_pixels -=
        std::int64_t{rect.width} * overlap(rect.rows, layout_.rect_of(strip).rows).count;
    state.due = std::max(state.due, due);
    if (state.assembler >= 0) continue;
    // A leader must stay free to answer its members, so they take turns.
    state.assembler = worker.members.empty()
                          ? rank
                          : worker.members[worker.blocks_assigned % worker.members.size()];
  }
  return {rank,
          {.rect = rect,
           .attempt = attempt,
           .first_assembler = state_of(first).assembler,
           .last_assembler = state_of(last).assembler,
           .assigned_s = now,
           .low_priority = low_priority,
           .number = worker.blocks_assigned,
           .longest_task = longest_task()}};
}

bool Schedule::store(int strip) {
  // A later attempt that is partly assigned keeps its assembler.
  if (const auto entry = under_way_.find(strip);
      entry != under_way_.end() && entry->second.unassigned_pixels <= 0)
    under_way_.erase(entry);
  if (stored_.at(strip)) return false;
  stored_[strip] = true;
  --missing_;
  return true;
}

void Schedule::lose(int rank) {
  may_reassign_ = true;
  // The schedule does not know a rank that gets its blocks from a leader.
  if (const auto lost = workers_.find(rank); lost != workers_.end()) {
    lost->second.requesting = lost->second.idle = false;
    for (const Rect& rect : std::exchange(lost->second.own, {})) {
      shared_queue_.push_back(rect);
      shared_pixels_ += rect.pixels();
    }
  }
  // Frames are written in order, so the lost rank's strips cannot wait until the end of the
  // animation. Their owners are not tracked, so every awaited strip before the last frame is queued
  // again.
  for (const auto& [strip, state] : boost::adaptors::reverse(under_way_)) {
    if (strip >= layout_.count() - layout_.per_frame() || !is_awaited(strip, state)) continue;
    shared_queue_.push_front(begin_next_attempt(strip));
    shared_pixels_ += shared_queue_.front().pixels();
  }
  // assign_new() has dropped the requests for which it had no work, so they are queued again.
  for (const auto& [other, worker] : workers_) {
    if (worker.requesting) requesting_.push_back(other);
  }
}

}  // namespace mpitrace
