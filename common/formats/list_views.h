#pragma once

#include "common/formats/read_context.h"

namespace mpitrace {

// Once the scene is read: gives it the cameras of the frames that its path and the settings ask
// for. Throws InputError.
void animate(ReadContext& context);

}  // namespace mpitrace
