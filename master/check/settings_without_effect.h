#pragma once

#include "master/cli/options.h"

namespace mpitrace {

// Notes each setting that a flag or a `set` line has given in vain, and what it would need.
void note_settings_without_effect(ReadContext& context, const Options& options);

}  // namespace mpitrace
