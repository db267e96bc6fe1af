#pragma once

#include "common/formats/read_context.h"
#include "common/protocol/renderer.h"

// These are the tests that --check adds to reading, for the two usual causes of a blank picture.
namespace mpitrace {

// Warns of each light that a closed shape shuts off from all of the chosen cameras.
void warn_of_enclosed_lights(ReadContext& context);

// Warns of each camera that sees no shape. It traces eye rays until one hits.
void warn_of_empty_views(ReadContext& context, const RendererFactory& make_renderer);

}  // namespace mpitrace
