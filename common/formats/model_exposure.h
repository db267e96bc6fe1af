#pragma once

#include "common/formats/assets/model.h"

namespace mpitrace {

// Returns a factor of at least 1 for the light on a model that is shown alone. It lifts a dark
// model toward a middle grey, as far as its bright parts allow. The colours must still be as in the
// file.
float exposure_for(const Model& model, const ReadContext& context);

}  // namespace mpitrace
