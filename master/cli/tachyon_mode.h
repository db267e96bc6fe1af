#pragma once

#include "master/cli/tachyon_flags.h"

namespace mpitrace {

// Prints what -help, -version or -banner asks for. Returns false if the flags ask for a render.
bool answer_tachyon_request(const TachyonFlags& flags);

// Adds Tachyon's flags and its defaults to the options that our own flags have given, which win.
// Returns notes for the user.
std::vector<std::string> enter_tachyon_mode(TachyonFlags flags, Options& options);

}  // namespace mpitrace
