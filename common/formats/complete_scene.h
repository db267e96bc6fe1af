#pragma once

#include "common/formats/read_context.h"

namespace mpitrace {

// After a reader: fills in and checks the settings, and puts them into the scene. Throws InputError
// for a fault that has no place in the file.
void complete_scene(ReadContext& context);

}  // namespace mpitrace
