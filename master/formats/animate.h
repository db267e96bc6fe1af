#pragma once

#include "master/formats/reading.h"

namespace mpitrace {

// Once the scene is read: gives it the cameras of the frames that its path and the settings ask
// for. Throws InputError.
void animate(Reading& reading);

}  // namespace mpitrace
