#pragma once

#include "common/formats/read_context.h"

namespace mpitrace {

// Reads ReadOptions::camera_file into a camera path that moves the scene's camera. The file has
// nine numbers for each frame, from frame 0: the view direction, the up direction and the eye.
void read_camera_file(ReadContext& context);

}  // namespace mpitrace
