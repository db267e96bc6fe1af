#pragma once

#include <string>

#include "master/report/run_record.h"

namespace mpitrace {

// Returns the timeline in Chrome's Trace Event Format, which Perfetto opens.
std::string trace_text(const RunRecord& run);

}  // namespace mpitrace
