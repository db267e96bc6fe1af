#pragma once

#include <vector>

#include "common/base/process.h"

namespace mpitrace {

// One rank's part of its node's cores.
struct CoreShare {
  // A rank gets at least one thread.
  int threads = 1;
  // These count the cores that the node's ranks may use, and those of them that no rank is bound
  // to.
  int permitted_cores = 1;
  int idle_cores = 0;
};

// Gives each core to one of the ranks bound to it, as evenly as the bindings allow.
// `bindings` has an entry for each rank of a node, and `self` indexes it.
CoreShare share_cores(const std::vector<CoreList>& bindings, int self, const CoreList& permitted);

}  // namespace mpitrace
