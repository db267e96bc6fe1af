#pragma once

#include "master/run/load_scene.h"

namespace mpitrace {

// Release 0.1.0 left a .dat file's lights in place, took only the last of its transparency
// modes, and had no MIP maps for other formats. If --resume finds work that was begun in such a
// way, and no flag says otherwise, this adds the flags that go on with it, and prints a note. The
// scene must be loaded again if it returns true.
bool adopt_earlier_defaults(const LoadedScene& loaded, Options& options);

}  // namespace mpitrace
