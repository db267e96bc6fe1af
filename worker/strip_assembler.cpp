#include "worker/strip_assembler.h"

namespace mpitrace {

std::optional<StripPart> StripAssembler::add(const StripPart& part) {
  const int strip = strips_.strip_at(part.pixels.rows.first);
  const auto [entry, is_new] = partial_strips_.try_emplace({strip, part.attempt});
  PartialStrip& partial = entry->second;
  if (is_new) partial.whole.pixels.reshape(strips_.rect_of(strip), part.pixels.channels);
  copy_overlap(part.pixels, partial.whole.pixels);
  partial.whole.work += part.work;
  partial.values_in += part.pixels.values.size();
  if (partial.values_in < partial.whole.pixels.values.size()) return std::nullopt;
  StripPart whole = std::move(partial.whole);
  // Earlier attempts are dropped too, since they may be waiting for a part from a lost rank.
  partial_strips_.erase(partial_strips_.lower_bound({strip, 0}), std::next(entry));
  return whole;
}

}  // namespace mpitrace
