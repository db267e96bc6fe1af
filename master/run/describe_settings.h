#pragma once

#include "common/formats/text/named_values.h"
#include "master/cli/options.h"

// These functions list settings by name and value, as flags take them, for the reports.
namespace mpitrace {

// A checkpoint holds encoded strips, so its identity lists the formats too, under this name.
inline constexpr std::string_view kOutputFormatsName = "output-formats";

// Returns the settings that decide the files' bytes.
NamedValues picture_settings(const Settings& settings);

// Returns the options that decide only how the work is done.
NamedValues run_settings(const Options& options, bool master_renders);

}  // namespace mpitrace
