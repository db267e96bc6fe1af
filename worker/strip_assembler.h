#pragma once

#include <map>
#include <optional>
#include <utility>

#include "common/image/strip_layout.h"
#include "common/protocol/messages.h"

namespace mpitrace {

// Joins the parts of strips that several ranks or tasks have rendered.
class StripAssembler {
 public:
  explicit StripAssembler(StripLayout strips) : strips_(strips) {}

  // Takes a part of one strip, and returns that strip once it is complete.
  std::optional<StripPart> add(const StripPart& part);

 private:
  struct PartialStrip {
    StripPart whole;
    std::size_t values_in = 0;
  };

  StripLayout strips_;
  // Each key is a strip's index and its attempt.
  std::map<std::pair<int, int>, PartialStrip> partial_strips_;
};

}  // namespace mpitrace
