#pragma once

#include <CLI/App.hpp>

#include "master/cli/options.h"

namespace mpitrace {

// Adds all flags but Tachyon's, with their help. Parsing then fills in `options`, or throws
// InputError for a bad value.
void add_flags(CLI::App& app, Options& options);

}  // namespace mpitrace
