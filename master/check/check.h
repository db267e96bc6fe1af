#pragma once

#include "common/formats/read_context.h"
#include "common/protocol/renderer.h"

// What --check adds to reading: the two usual causes of a blank picture.
namespace mpitrace {

void warn_of_enclosed_lights(ReadContext& context);

// Traces eye rays until one meets something.
void warn_of_empty_views(ReadContext& context, const RendererFactory& make_renderer);

}  // namespace mpitrace
