#pragma once

#include "common/formats/read_context.h"
#include "common/protocol/renderer.h"
#include "master/cli/options.h"

// Tests of a scene that has been read. --check adds the first two, which find the usual causes of a
// blank picture.
namespace mpitrace {

// Warns of each light that a closed shape shuts off from all of the chosen cameras.
void warn_of_enclosed_lights(ReadContext& context);

// Warns of each camera that sees no shape. It traces eye rays until one hits.
void warn_of_empty_views(ReadContext& context, const RendererFactory& make_renderer);

// Notes each setting that a flag or a `set` line has given in vain, and what it would need.
void note_settings_without_effect(ReadContext& context, const Options& options);

}  // namespace mpitrace
