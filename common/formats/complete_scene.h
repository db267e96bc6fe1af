#pragma once

#include "common/formats/read_context.h"

namespace mpitrace {

// Runs after a reader: fills in and checks the settings, copies them into the scene, and lists its
// views. Throws InputError for an error that has no position in the file.
void complete_scene(ReadContext& context);

}  // namespace mpitrace
