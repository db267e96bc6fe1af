#pragma once

#include "common/formats/particles/packed_header.h"
#include "master/cli/options.h"
#include "master/pack/lockstep.h"
#include "master/report/work_record.h"

namespace mpitrace {

struct PackResult {
  PackedHeader header;
  std::uint64_t bytes = 0;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

// Is told of each phase as it ends.
using PhaseListener = std::function<void(double Phases::*)>;

// Does one rank's part of --pack, into an empty file that the master has made. The call is
// collective. It throws SharedFailure; after any other exception, the job must be aborted.
PackResult pack_particles(const World& world, const Options& options, const std::string& part_file,
                          const PhaseListener& end_phase);

}  // namespace mpitrace
