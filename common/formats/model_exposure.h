#pragma once

#include "common/formats/assets/model.h"

namespace mpitrace {

// Returns a factor of at least 1 for the light on a model that is shown alone. It lifts a dark
// model toward a middle grey, as far as its bright parts allow. The colours must still be as in the
// file.
float exposure_for(const Model& model, const ReadContext& context);

// Returns how bright the sky in the model's mirrors may be, up to 1. An .mtl file's mirror adds to
// the whole diffuse term, so a white sky would wash its colour out.
float sky_brightness_for(const Model& model);

}  // namespace mpitrace
