#pragma once

#include "common/protocol/renderer.h"
#include "master/formats/reading.h"

// What --check adds to reading: the two usual causes of a blank picture.
namespace mpitrace {

void warn_of_shut_in_lights(Reading& reading, const std::vector<int>& cameras);

// Traces eye rays until one meets something.
void warn_of_blind_cameras(Reading& reading, const std::vector<int>& cameras,
                           const RendererFactory& make_renderer);

}  // namespace mpitrace
