#pragma once

#include "common/formats/text/named_values.h"
#include "master/cli/options.h"

// Names and values, as flags take them.
namespace mpitrace {

// Those that decide the files' bytes.
NamedValues picture_settings(const Settings& settings);

// Those that decide only how the work is done.
NamedValues run_settings(const Options& options, bool master_renders);

}  // namespace mpitrace
