#pragma once

#include <map>
#include <optional>
#include <utility>

#include "common/image/strip_layout.h"
#include "common/protocol/messages.h"

namespace mpitrace {

// Joins the pieces of strips, wherever they were rendered.
class StripAssembler {
 public:
  explicit StripAssembler(StripLayout strips) : strips_(strips) {}

  // The piece lies within one strip. Returns that strip once it is whole.
  std::optional<StripPart> add(const StripPart& part);

 private:
  struct PartialStrip {
    StripPart whole;
    std::size_t values_in = 0;
  };

  StripLayout strips_;
  // By strip and attempt.
  std::map<std::pair<int, int>, PartialStrip> partial_strips_;
};

}  // namespace mpitrace
