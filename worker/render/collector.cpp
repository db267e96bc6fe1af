#include "worker/render/collector.h"

namespace mpitrace {

std::optional<Piece> Collector::add(const Piece& piece) {
  const int strip = strips_.strip_at(piece.pixels.rows.first);
  const auto [place, is_new] = meetings_.try_emplace({strip, piece.attempt});
  Meeting& meeting = place->second;
  if (is_new) meeting.whole.pixels.reshape(strips_.rect_of(strip), piece.pixels.channels);
  copy_overlap(piece.pixels, meeting.whole.pixels);
  meeting.whole.work += piece.work;
  meeting.values_in += piece.pixels.values.size();
  if (meeting.values_in < meeting.whole.pixels.values.size()) return std::nullopt;
  Piece whole = std::move(meeting.whole);
  // Earlier attempts may wait for a rank that is lost.
  meetings_.erase(meetings_.lower_bound({strip, 0}), std::next(place));
  return whole;
}

}  // namespace mpitrace
