#include "master/schedule/schedule.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace mpitrace {
namespace {

constexpr int kMostDefaultRows = 64;
// A block takes this share of a rank's part of what is left, so that one several times dearer than
// the average still ends in time.
constexpr int kSharesOfTheRest = 8;
// Blocks must last long enough for the master to serve all ranks meanwhile.
constexpr double kMasterSecondsABlock = 10e-6;
constexpr double kShortestBlock = 0.5e-3;
constexpr int kNarrowestBlock = 8;

// A strip is overdue after this many times its expected time, and this long besides.
constexpr double kPatience = 3;
constexpr double kLeastPatience = 0.1;
constexpr double kSearchInterval = 5e-3;

// Takes whole rows from the front.
Rect take_rows(std::deque<Rect>& lots, int count) {
  Rect& lot = lots.front();
  const Rect taken{0, lot.width, {lot.rows.first, std::min(count, lot.rows.count)}};
  lot.rows = {taken.rows.end(), lot.rows.count - taken.rows.count};
  if (lot.rows.count == 0) lots.pop_front();
  return taken;
}

}  // namespace

Schedule::Schedule(StripLayout strips, SchedulePlan plan, const std::vector<RankThreads>& ranks,
                   const std::vector<bool>& stored)
    : layout_(strips),
      plan_(plan),
      strips_(strips.count()),
      // Only where the ranks outnumber the strips are the last blocks long enough to matter.
      costs_(strips, plan.kind == ScheduleKind::kDynamic && plan.block_rows == 0 &&
                         std::ssize(ranks) > strips.count()),
      deals_again_(plan.kind == ScheduleKind::kDynamic) {
  std::vector<int> order(layout_.count());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin() + costs_.first_scout(), order.end(),
                        [&](int strip) { return costs_.is_scout(strip); });
  for (const int strip : order) {
    strips_[strip].stored = stored[strip];
    if (stored[strip]) continue;
    const Rect rect = layout_.rect_of(strip);
    ++missing_;
    strips_[strip].undealt_pixels = rect.pixels();
    common_pixels_ += rect.pixels();
    const bool starts_frame = strip % layout_.per_frame() == 0;
    if (!starts_frame && !common_.empty() && common_.back().rows.end() == rect.rows.first) {
      common_.back().rows.count += rect.rows.count;
    } else {
      common_.push_back(rect);
    }
  }
  first_pixels_ = common_pixels_;
  for (const RankThreads& rank : ranks) enlist(rank);
  if (plan.kind != ScheduleKind::kDynamic) divide_among(ranks);
}

void Schedule::enlist(RankThreads rank) {
  hands_[rank.rank] = {rank.threads, 0, true, true, {}};
  threads_ += rank.threads;
  wanting_.push_back(rank.rank);
  idle_.push_back(rank.rank);
}

void Schedule::divide_among(const std::vector<RankThreads>& ranks) {
  const std::int64_t count = std::ssize(ranks);
  const std::int64_t rows = std::exchange(common_pixels_, 0) / layout_.width;
  // Shares are of whole strips where those are many.
  const int unit = rows / layout_.rows >= 8 * count ? layout_.rows : 1;
  std::int64_t taken = 0;
  for (std::int64_t turn = 0; !common_.empty(); ++turn) {
    std::int64_t end = turn + 1 == count ? rows : rows * (turn + 1) / count / unit * unit;
    if (plan_.kind == ScheduleKind::kCyclic)
      end = taken + (plan_.block_rows > 0 ? plan_.block_rows : unit);
    Lots& own = hands_[ranks[turn % count].rank].own;
    while (taken < end && !common_.empty()) {
      taken += own.emplace_back(take_rows(common_, static_cast<int>(end - taken))).rows.count;
    }
  }
}

void Schedule::want(int rank, const Want& want) {
  Hand& hand = hands_.at(rank);
  costs_.note(want.traced, std::clamp(static_cast<int>(hands_.size()), 4, 512));
  // It crossed with a block.
  if (want.blocks_received != hand.blocks_dealt) return;
  if (!std::exchange(hand.wants, true)) wanting_.push_back(rank);
  if (want.idle && !std::exchange(hand.idle, true)) idle_.push_back(rank);
}

std::int64_t Schedule::block_pixels(const Hand& hand, std::int64_t share) const {
  const std::int64_t row = layout_.width;
  const std::int64_t most = row * std::max(kMostDefaultRows, layout_.rows);
  if (hands_.size() == 1) return most;
  const double shortest =
      std::max(kShortestBlock, kMasterSecondsABlock * static_cast<double>(hands_.size()));
  const double least = costs_.mean() > 0 ? shortest / costs_.mean() * hand.threads : 0;
  // Cheap pixels so far say little of the next ones, so no block outgrows the first.
  const auto first =
      static_cast<double>(first_pixels_) * hand.threads / kSharesOfTheRest / threads_;
  return std::min(
      most, std::max(share * hand.threads, static_cast<std::int64_t>(std::min(least, first))));
}

Rect Schedule::cut(Lots& lots, std::int64_t pixels, int fixed_rows) const {
  Rect& lot = lots.front();
  if (lot.left == 0 && fixed_rows > 0) return take_rows(lots, fixed_rows);
  const Rows first_strip =
      overlap(lot.rows, layout_.rect_of(layout_.strip_at(lot.rows.first)).rows);
  const auto columns =
      std::max<std::int64_t>(1, pixels / first_strip.count / kNarrowestBlock) * kNarrowestBlock;
  if (lot.left == 0 && 3 * columns >= 2 * lot.width) {
    const auto more_strips =
        static_cast<int>(std::max<std::int64_t>(0, pixels / lot.width / layout_.rows - 1));
    return take_rows(lots, first_strip.count + more_strips * layout_.rows);
  }

  Rect rest = lot.left == 0 ? take_rows(lots, first_strip.count) : lot;
  if (rest.left != 0) lots.pop_front();
  const int width = costs_.equal_columns(
      rest, static_cast<int>(std::min<std::int64_t>(columns, layout_.width)), kNarrowestBlock);
  // A small remainder goes along.
  if (4 * width >= 3 * rest.width) return rest;
  const Rect piece{rest.left, width, rest.rows};
  lots.push_front({piece.left + piece.width, rest.width - piece.width, rest.rows});
  return piece;
}

std::optional<Deal> Schedule::deal(double now) {
  std::optional<Deal> next = deal_fresh(now);
  return next || !common_.empty() ? next : deal_again(now);
}

std::optional<Deal> Schedule::deal_fresh(double now) {
  while (!wanting_.empty()) {
    const int rank = wanting_.front();
    wanting_.pop_front();
    Hand& hand = hands_[rank];
    if (!hand.wants) continue;
    if (!hand.own.empty()) {
      const int rows = plan_.block_rows > 0 ? plan_.block_rows : kMostDefaultRows;
      return hand_out(rank, take_rows(hand.own, rows), now);
    }
    if (common_.empty()) continue;
    const std::int64_t share = common_pixels_ / (std::int64_t{kSharesOfTheRest} * threads_);

    const Rect rect = cut(common_, block_pixels(hand, share), plan_.block_rows);
    common_pixels_ -= rect.pixels();
    return hand_out(rank, rect, now);
  }
  return std::nullopt;
}

std::optional<Deal> Schedule::deal_again(double now) {
  while (!idle_.empty() && !hands_[idle_.front()].idle) idle_.pop_front();
  if (!again_.empty() && strips_[layout_.strip_at(again_.front().rows.first)].stored)
    again_.clear();
  if (idle_.empty() || (again_.empty() && !queue_overdue_strip(now))) return std::nullopt;
  const int rank = idle_.front();
  const std::int64_t share = again_.front().pixels() / std::ssize(idle_) / hands_[rank].threads;
  return hand_out(rank, cut(again_, block_pixels(hands_[rank], share), 0), now);
}

// From the bottom, since a slow rank works from the top.
bool Schedule::queue_overdue_strip(double now) {
  if (!deals_again_ || now < next_search_) return false;
  while (first_missing_ < layout_.count() && strips_[first_missing_].stored) ++first_missing_;
  for (int strip = layout_.count() - 1; strip >= first_missing_; --strip) {
    if (!strips_[strip].is_awaited() || now < strips_[strip].due) continue;
    again_.push_back(start_over(strip));
    // Copies are a gamble, so they must leave the master time for the strips that are coming.
    constexpr double kSlack = 8;
    const auto blocks = std::min<std::int64_t>(
        std::ssize(idle_), again_.back().pixels() / block_pixels(hands_[idle_.front()], 1));
    next_search_ = now + kSlack * kMasterSecondsABlock * static_cast<double>(blocks);
    return true;
  }
  next_search_ = now + kSearchInterval;
  return false;
}

Rect Schedule::start_over(int strip) {
  const Rect rect = layout_.rect_of(strip);
  strips_[strip] = {false, strips_[strip].attempt + 1, -1, rect.pixels(), 0};
  return rect;
}

Deal Schedule::hand_out(int rank, const Rect& rect, double now) {
  Hand& hand = hands_[rank];
  ++hand.blocks_dealt;
  hand.wants = hand.idle = false;
  const int first = layout_.strip_at(rect.rows.first);
  const int last = layout_.strip_at(rect.rows.end() - 1);
  const int attempt = strips_[first].attempt;
  const double expected = static_cast<double>(rect.pixels()) * costs_.mean() / hand.threads;
  constexpr double kMostLeisure = 0.025;
  const bool leisurely = rect.rows.count == kMostDefaultRows;
  leisure_ = leisurely ? std::min(expected / 4, kMostLeisure) : 0;
  // Waiting twice as long at each attempt lets even the dearest strip finish.
  const double due = now + std::ldexp(kPatience * expected + kLeastPatience, std::min(attempt, 10));
  for (int strip = first; strip <= last; ++strip) {
    StripState& state = strips_[strip];
    state.undealt_pixels -=
        std::int64_t{rect.width} * overlap(rect.rows, layout_.rect_of(strip).rows).count;
    state.due = std::max(state.due, due);
    if (state.collector < 0) state.collector = rank;
  }
  return {rank, {rect, attempt, strips_[first].collector, strips_[last].collector, now, leisurely}};
}

bool Schedule::store(int strip) {
  if (std::exchange(strips_.at(strip).stored, true)) return false;
  --missing_;
  return true;
}

void Schedule::lose(int rank) {
  deals_again_ = true;
  Hand& lost = hands_.at(rank);
  lost.wants = lost.idle = false;
  for (const Rect& lot : std::exchange(lost.own, {})) {
    common_.push_back(lot);
    common_pixels_ += lot.pixels();
  }
  // Frames are written in order, so what it held cannot wait until the end of the animation.
  for (int strip = layout_.count() - layout_.per_frame() - 1; strip >= 0; --strip) {
    if (!strips_[strip].is_awaited()) continue;
    common_.push_front(start_over(strip));
    common_pixels_ += common_.front().pixels();
  }
  for (const auto& [other, hand] : hands_) {
    if (hand.wants) wanting_.push_back(other);
  }
}

}  // namespace mpitrace
