#pragma once

#include <vector>

#include "common/base/process.h"

namespace mpitrace {

struct CoreShare {
  // At least 1.
  int threads = 1;
  // The cores that the node's ranks could be bound to, and how many of them none is bound to.
  int permitted_cores = 1;
  int idle_cores = 0;
};

// Gives each core to one of the ranks bound to it, as evenly as the bindings allow.
// `bindings` has an entry for each rank of a node, and `self` indexes it.
CoreShare share_cores(const std::vector<CoreList>& bindings, int self, const CoreList& permitted);

}  // namespace mpitrace
