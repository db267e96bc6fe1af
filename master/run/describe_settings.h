#pragma once

#include "master/cli/options.h"
#include "master/output/checkpoint_format.h"

// Names and values, as flags take them.
namespace mpitrace {

// Those that decide the files' bytes.
Identity picture_settings(const Settings& settings);
std::string format_names(const std::vector<ImageFormat>& formats);

// Those that decide only how the work is done.
Identity run_settings(const Options& options, bool master_renders);

}  // namespace mpitrace
